/* A file often gives its accuracy beside the list of answers. Without the items, any change in that
 * number would look like a change in something that repeats exactly. */
#pragma once

#include "record/run.h"

/* Gives each score that is the mean of one task's items, or of all tasks' items, those items. */
void ra_items_attach_to_restated(RaRun *run);
