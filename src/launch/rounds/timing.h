/* Predicts how long the rest of a study will take, from the durations measured so far. */
#pragma once

#include "launch/study.h"

/* Neither the time limit nor a gate's decision stops a study before this many rounds. */
enum { RA_MIN_ROUNDS = 2 };

/* How many more rounds fit in the plan's time limit, if each task takes as long as it last did.
 * Infinite if there is no limit, or if some task has not been launched yet. */
double ra_rounds_within_limit(const RaStudy *study);

/* The expected duration of one launch of `task` in seconds, or NaN before its first launch. */
double ra_expected_seconds(const RaStudy *study, const RaTask *task);

/* A point in a study. All zeros means between two rounds. */
typedef struct {
    guint round;         /* the current timed round, or 0 */
    guint later_warmups; /* the warm-up rounds that follow the current round */
    double seconds_left; /* the expected duration of this round's remaining launches */
} RaRoundPosition;

/* The study's progress at `position`, with the launch numbers left at zero. */
RaStudyProgress ra_study_progress(const RaStudy *study, RaRoundPosition position);
