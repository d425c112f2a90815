/* One attempt at a plugin's "launch" or "prepare": locks the GPUs, makes a numbered folder, calls
 * the plugin there, and hides secrets in the files that the plugin wrote. */
#pragma once

#include "launch/study.h"

typedef struct {
    const RaTask *task;
    const char *action;
    const char *label; /* names the folder */
    /* Reads a successful answer. It is called before secrets are hidden, since hiding a secret that
     * is also an ordinary word could damage a results file. */
    RaCallStatus (*read_answer)(const cJSON *answer, void *data, GError **error);
    void (*on_tick)(void *data); /* as in RaProcess */
    void *data;
} RaAttempt;

typedef struct {
    RaCallStatus status; /* never RA_CALL_ABORTED */
    GError *cause;       /* set unless the status is RA_CALL_OK */
    char *folder;        /* absolute */
    char *log;           /* relative to the output folder */
    double seconds;
    bool left_processes;
    GPtrArray *changed_inputs; /* from ra_input_watch_end() */
    cJSON *gpu;                /* from ra_gpu_monitor_finish(), or NULL */
} RaAttemptResult;

void ra_attempt_result_clear(RaAttemptResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaAttemptResult, ra_attempt_result_clear)

/* A failure of the plugin is reported in *result, which must start as zeros. The function itself
 * fails only if the study cannot continue. */
bool ra_attempt_run(RaStudy *study, const RaAttempt *attempt, RaAttemptResult *result,
                    GError **error) RA_MUST_CHECK;
