/* The processes that the server plugin starts, and all that they start in turn. They stay in its
 * process group, so that the runner can end them, but a server's workers may leave it. */
#pragma once

#include "base/error.h"

typedef struct {
    GPid id; /* 0 until it is started */
    bool has_ended;
    int status; /* from waitpid() */
} RaChild;

/* Adopts orphans from now on, and takes note of SIGTERM and the like instead of dying. */
void ra_children_take_charge(void);

/* Whether such a signal has come. */
bool ra_children_are_interrupted(void);

/* Whether it was started and has ended. It does not wait. */
bool ra_child_has_ended(RaChild *child);

/* "it exited with 1" or the like. The caller frees it. */
char *ra_child_ending(const RaChild *child);

/* Sleeps between two looks at the children. */
void ra_children_pause(void);

/* The time on a steady clock, in seconds. */
double ra_children_clock(void);

/* Sends every descendant SIGTERM, and those that are left after `seconds` SIGKILL, which is a
 * failure. Where there is no /proc it knows only of `server`, and leaves the rest to the runner. */
bool ra_children_stop(RaChild *server, double seconds, GError **error) RA_MUST_CHECK;
