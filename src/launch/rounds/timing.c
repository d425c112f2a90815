#include "launch/rounds/timing.h"

#include "launch/journal/repetition.h"

#include <math.h>

typedef double TaskSeconds(const RaStudy *study, const RaTask *task);

static double last_seconds(const RaStudy *study, const RaTask *task)
{
    const RaTaskState *task_state = ra_journal_state_of(study->state, task);
    return ra_task_was_launched(task_state) ? task_state->last_seconds : NAN;
}

/* A warm-up launch is often slower than the rest, so it is used only until there is a timed one. */
double ra_expected_seconds(const RaStudy *study, const RaTask *task)
{
    const RaTaskState *task_state = ra_journal_state_of(study->state, task);
    return task_state->timed_count > 0 ? task_state->timed_seconds / task_state->timed_count
                                       : last_seconds(study, task);
}

static double next_round_seconds(const RaStudy *study, TaskSeconds *task_seconds)
{
    g_autoptr(GPtrArray) due = ra_tasks_due(study->state, study->tasks);
    double seconds = 0;
    for (guint i = 0; i < due->len; i++)
        seconds += task_seconds(study, due->pdata[i]);
    return seconds;
}

/* How many rounds of `round_seconds` fit in the time limit, after `pending_seconds` of launches. */
static double rounds_that_fit(const RaStudy *study, double pending_seconds, double round_seconds)
{
    double available = study->plan->time_limit - study->state->launch_seconds - pending_seconds;
    return round_seconds > 0 ? floor(available / round_seconds) : INFINITY;
}

double ra_rounds_within_limit(const RaStudy *study)
{
    return rounds_that_fit(study, 0, next_round_seconds(study, last_seconds));
}

static double seconds_left(const RaStudy *study, RaRoundPosition position)
{
    double round_seconds = next_round_seconds(study, ra_expected_seconds);
    double pending_seconds = position.seconds_left + position.later_warmups * round_seconds;
    double rounds_started = MAX(position.round, study->state->rounds_done);
    double required_rounds = fmax(RA_MIN_ROUNDS - rounds_started, 0);
    double allowed_rounds =
        fmax(rounds_that_fit(study, pending_seconds, round_seconds), required_rounds);
    double later_rounds = fmin(fmax(study->plan->rounds - rounds_started, 0), allowed_rounds);
    /* With fast commands, the runner's own work between launches is a large part of a round. */
    double overhead_factor = study->round_launch_seconds > 0
                                 ? study->round_wall_seconds / study->round_launch_seconds
                                 : 1;
    return (pending_seconds + later_rounds * round_seconds) * overhead_factor;
}

RaStudyProgress ra_study_progress(const RaStudy *study, RaRoundPosition position)
{
    return (RaStudyProgress){
        .round = position.round,
        .rounds_done = study->state->rounds_done,
        .planned_rounds = study->plan->rounds,
        .may_stop_early = study->plan->kind == RA_PLAN_GATE,
        .seconds_left = seconds_left(study, position),
    };
}
