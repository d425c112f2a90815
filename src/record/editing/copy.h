/* Copies parts of one run into another. */
#pragma once

#include "record/run.h"

/* A new run with the times, status, pairing, policy and columns of `from`. */
RaRun *ra_run_new_like(const RaRun *from);

/* Adds the context and the failures of `from`. */
void ra_run_copy_context(RaRun *run, const RaRun *from);

void ra_run_copy_columns(RaRun *run, const RaRun *from);
