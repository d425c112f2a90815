/* Supervises and stops the processes that the server plugin starts, and their descendants.
 *
 * Children stay in the plugin's process group, so that the runner can stop them too. A server's
 * workers may leave the group, so descendants are found through /proc. */
#pragma once

#include "base/error.h"

typedef struct {
    GPid id; /* 0 until it is started */
    bool has_exited;
    int status; /* from waitpid() */
} RaChild;

/* From now on, adopts orphaned descendants, and records SIGTERM and SIGINT instead of exiting. */
void ra_children_supervise(void);

/* Whether SIGTERM or SIGINT has arrived since ra_children_supervise(). */
bool ra_stop_was_requested(void);

/* Whether the child was started and has exited. Does not block. */
bool ra_child_has_exited(RaChild *child);

/* Returns text such as "it exited with 1". The caller frees it. */
char *ra_child_describe_exit(const RaChild *child);

/* Sleeps for one polling interval. */
void ra_poll_sleep(void);

/* Returns the time of the monotonic clock. */
double ra_monotonic_seconds(void);

/* Sends SIGTERM to every descendant. If any are left after `seconds`, sends them SIGKILL and fails.
 * Without /proc it can signal only `server`, and the runner stops the rest. */
bool ra_children_stop(RaChild *server, double seconds, GError **error) RA_MUST_CHECK;
