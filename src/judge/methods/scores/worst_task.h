/* Tests many tasks at once by the one that moved furthest. Dividing the error rate by the number of
 * tasks would waste most of it, since a task in which few items flipped can never move far. */
#pragma once

#include "judge/methods/scores/score_change.h"

typedef struct {
    RaScoreChange *change;
    double
        usual_sd; /* tasks are ranked by their sum divided by this; it must not depend on signs */
    double p;     /* the result */
} RaRankedTask;

/* Sets the p of each task: a bound on the probability that chance alone moves any task as far as
 * this one moved, in its direction. It reorders the array of `RaRankedTask *`. */
void ra_test_worst_task(GPtrArray *tasks);
