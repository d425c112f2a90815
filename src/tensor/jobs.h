/* Runs numbered jobs on several threads. */
#pragma once

#include "base/error.h"

#define RA_MAX_THREADS 1024

/* `worker` is below the number of threads, and no two jobs have the same one at once, so it can
 * index scratch memory. Worker 0 is the calling thread. */
typedef bool (*RaJob)(void *data, size_t index, guint worker, GError **error);

/* `requested`, or for 0 the processors that this process may use; at most RA_MAX_THREADS. */
guint ra_jobs_threads(guint requested);

/* Starts jobs 0 to `count` - 1 in order on up to `threads` >= 1 threads, and waits for them. After
 * a failure no more start. The error is that of the lowest job that fails, whatever `threads` is.
 */
bool ra_jobs_run(RaJob job, void *data, size_t count, guint threads, GError **error) RA_MUST_CHECK;
