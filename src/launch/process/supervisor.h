/* Makes sure that no process of a launch outlives the launch or the runner. Each launch runs in its
 * own session. A separate watchdog process stops that session if the runner is killed. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct RaSupervisor RaSupervisor;

/* Starts the watchdog. Also installs a SIGCHLD handler, so that a child's exit wakes pselect(). */
RaSupervisor *ra_supervisor_new(GError **error) RA_MUST_CHECK;
void ra_supervisor_free(RaSupervisor *supervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSupervisor, ra_supervisor_free)

/* A GSpawnChildSetupFunc that starts a session and registers it with the watchdog. It runs in the
 * child before exec, so the program never runs unsupervised. */
void ra_supervisor_start_session(void *supervisor);

/* Stops the processes that remain in `session`, with SIGTERM and then SIGKILL. Returns whether
 * there were any. */
bool ra_supervisor_stop_session(pid_t session);

/* Unregisters the session, since its id may now be reused by an unrelated process. */
void ra_supervisor_forget_session(const RaSupervisor *supervisor);
