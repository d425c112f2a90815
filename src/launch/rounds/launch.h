/* Launches one task, retries it if needed, and writes each attempt to the journal. */
#pragma once

#include "launch/study.h"

typedef struct {
    const RaTask *task;
    guint round;                 /* 0 during warm-up */
    void (*on_tick)(void *data); /* as in RaProcess */
    void *data;
} RaLaunchOptions;

/* A failed launch goes into the journal. The function fails only if the study cannot continue. */
bool ra_launch(RaStudy *study, const RaLaunchOptions *options, GError **error) RA_MUST_CHECK;

/* Writes a failure to the journal for each task whose inputs changed after they were hashed. */
bool ra_launch_check_inputs(RaStudy *study, GError **error) RA_MUST_CHECK;
