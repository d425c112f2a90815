/* Takes quantities out of a finished run. */
#pragma once

#include "record/run.h"

/* Frees the RaQuantity in the set `unwanted`. The rows stay, so that no other name changes. */
void ra_run_remove_quantities(RaRun *run, GHashTable *unwanted);
