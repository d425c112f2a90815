/* Runs numbered jobs on several threads. */
#pragma once

#include "base/error.h"

#define RA_MAX_THREADS 1024

/* Runs job number `index`. `worker` is less than the number of threads, and jobs that run at the
 * same time have different workers, so it can index scratch memory. Worker 0 is the calling thread.
 */
typedef bool (*RaJob)(void *data, size_t index, guint worker, GError **error);

/* The number of threads to use: `requested`, or if that is 0 the number of processors available. It
 * is at most RA_MAX_THREADS. */
guint ra_jobs_threads(guint requested);

/* Starts jobs 0 to `count` - 1 in order on up to `threads` (at least 1) threads, and waits for
 * them. After a failure no more jobs start. The error comes from the lowest-numbered job that
 * fails, so it does not depend on `threads`. */
bool ra_jobs_run(RaJob job, void *data, size_t count, guint threads, GError **error) RA_MUST_CHECK;
