/* One launch of one task, with its retries, into the journal. */
#pragma once

#include "launch/study.h"

typedef struct {
    const RaTask *task;
    guint round;              /* 0 while warming up */
    void (*tick)(void *data); /* as in RaProcess */
    void *data;
} RaTurn;

/* A launch that fails is journalled as such. This fails only if the study cannot go on. */
bool ra_launch(RaStudy *study, const RaTurn *turn, GError **error) RA_MUST_CHECK;

/* Journals a failure of each task whose inputs are no longer what was hashed. */
bool ra_launch_check_inputs(RaStudy *study, GError **error) RA_MUST_CHECK;
