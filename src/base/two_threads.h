/* Does two jobs at once. More would not do for reading, since parsing takes many times a file's
 * size in memory. */
#pragma once

#include "base/error.h"

typedef bool RaIndexedJob(guint index, void *data, GError **error);

/* Calls `job` for each index below `count`, until one fails. The error is that of the lowest index.
 * With `is_parallel` false, or if no thread can be started, the calls come one after another. */
bool ra_in_two_threads(guint count, RaIndexedJob *job, void *data, bool is_parallel,
                       GError **error) RA_MUST_CHECK;
