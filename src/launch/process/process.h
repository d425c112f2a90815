/* Runs one program at a time in a session of its own, and leaves nothing of it behind. */
#pragma once

#include "base/error.h"

/* Holds a second process, which ends the session if this one is killed. */
typedef struct RaSupervisor RaSupervisor;

RaSupervisor *ra_supervisor_new(GError **error) RA_MUST_CHECK;
void ra_supervisor_free(RaSupervisor *supervisor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSupervisor, ra_supervisor_free)

typedef struct {
    const char *const *command;
    const char *directory;
    char **environment;
    const char *input; /* the files that are its three streams */
    const char *output;
    const char *log;
    double timeout;
    void (*tick)(void *data); /* called five times a second while it runs, or NULL */
    void *data;
    bool *has_left_some; /* set if any of its processes had to be stopped; or NULL */
} RaProcess;

typedef enum {
    RA_ENDING_SUCCESS,
    RA_ENDING_FAILURE, /* it did not start, or did not exit with 0 */
    RA_ENDING_STOPPED, /* it ran out of time, or printed without end */
    RA_ENDING_ABORTED, /* no fault of its own: we were interrupted, or could not write */
} RaEnding;

/* Sets *error for any ending but a success. */
RaEnding ra_process_run(const RaSupervisor *supervisor, const RaProcess *process,
                        GError **error) RA_MUST_CHECK;

/* From here on, SIGINT, SIGTERM and SIGHUP abort the process that is running, and any later one. */
void ra_interruptions_catch(void);

/* The signal that was caught, or 0. */
int ra_interruption(void);

/* Fails if one was. */
bool ra_interruption_check(GError **error) RA_MUST_CHECK;
