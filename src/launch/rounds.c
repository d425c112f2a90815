/* The course of a study: warming up, then timed rounds until it is decided or at a limit. */
#include "launch/study.h"

#include "base/instant.h"
#include "base/number.h"
#include "launch/launch.h"
#include "launch/machine.h"

#include <math.h>

/* A gate can stop here if a deterministic result has already decided it. */
enum { FIRST_LOOK = 2 };

typedef struct {
    RaStudy *study;
    guint round;     /* 0 while warming up */
    guint warmup;    /* which round of that it is, from 1 */
    GPtrArray *due;  /* RaTask */
    guint position;  /* of the launch that is running */
    gint64 launched; /* when it began */
} Round;

static double seconds_for(const RaStudy *study, const GPtrArray *tasks, guint from)
{
    double seconds = 0;
    for (guint i = from; i < tasks->len; i++) {
        const RaTaskHistory *past = ra_history_of(study->history, tasks->pdata[i]);
        seconds += past->first || past->failures->child ? past->seconds : NAN;
    }
    return seconds;
}

/* NaN until every task has been launched. */
static double seconds_per_round(const RaStudy *study)
{
    g_autoptr(GPtrArray) due = ra_history_due(study->history, study->tasks);
    return seconds_for(study, due, 0);
}

static char *say_progress(const Round *round)
{
    const RaStudy *study = round->study;
    const RaPlan *plan = study->plan;
    guint later = round->round > 0
                      ? plan->rounds - round->round
                      : plan->rounds - study->history->rounds_done + plan->warmup - round->warmup;
    double left =
        seconds_for(study, round->due, round->position) + later * seconds_per_round(study);
    double allowed = plan->time_limit - study->history->seconds;
    left = (allowed < left ? allowed : left) -
           (double)(g_get_monotonic_time() - round->launched) / G_USEC_PER_SEC;

    GString *text = g_string_new(NULL);
    if (round->round > 0)
        g_string_printf(text, "round %u of %s%u", round->round, plan->is_gate ? "at most " : "",
                        plan->rounds);
    else
        g_string_printf(text, "warming up, launch %u of %u", round->position + 1, round->due->len);
    if (left >= 1)
        g_string_append_printf(text, ", %s %s left", plan->is_gate ? "up to" : "about",
                               ra_number_duration(floor(left + 0.5)).text);
    return g_string_free(text, FALSE);
}

static void tell_progress(const Round *round, RaNews kind)
{
    g_autofree char *progress = say_progress(round);
    const RaTask *task = round->due->pdata[round->position];
    bool names_task = kind == RA_NEWS_MOMENT || round->round == 0;
    ra_study_tell(round->study, kind, "%s%s%s", progress, names_task ? ": " : "",
                  names_task ? task->label : "");
}

static void tick(void *round)
{
    tell_progress(round, RA_NEWS_MOMENT);
}

static bool run_round(Round round, GError **error)
{
    RaStudy *study = round.study;
    guint seed = (guint)ra_json_get_number(study->history->header, "seed");
    g_autoptr(GPtrArray) order = ra_tasks_shuffle(
        study->tasks, seed, round.round > 0 ? round.round : G_MAXUINT - round.warmup);
    g_autoptr(GPtrArray) due = ra_history_due(study->history, order);
    round.due = due;
    for (; round.position < due->len; round.position++) {
        round.launched = g_get_monotonic_time();
        if (round.round == 0 || round.position == 0)
            tell_progress(&round, RA_NEWS_STEP);
        tick(&round);
        if (!ra_launch(study, &(RaTurn){due->pdata[round.position], round.round, tick, &round},
                       error))
            return false;
    }
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddNumberToObject(entry, "ended_round", round.round);
    return round.round == 0 || ra_study_note(study, entry, error);
}

static bool warm_up(RaStudy *study, GError **error)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddItemToObject(entry, "machine", ra_machine_describe());
    if (!ra_study_note(study, entry, error))
        return false;
    for (guint warmup = 1; warmup <= study->plan->warmup; warmup++)
        if (!run_round((Round){.study = study, .warmup = warmup}, error))
            return false;
    return true;
}

/* Why no more rounds are to be launched, or NULL. *look is when to ask the judge next. */
static const char *reason_to_stop(const RaStudy *study, const RaJudge *judge, guint *look)
{
    const RaHistory *history = study->history;
    g_autoptr(GPtrArray) due = ra_history_due(history, study->tasks);
    if (history->rounds_done >= study->plan->rounds)
        return "rounds";
    if (due->len == 0)
        return "nothing_to_repeat";
    if (history->rounds_done < FIRST_LOOK)
        return NULL;
    if (judge && history->rounds_done >= *look) {
        g_autoptr(GPtrArray) runs = ra_study_records(study);
        *look = judge->next_look(runs, judge->data);
        if (*look == 0)
            return "decided";
    }
    return history->seconds + seconds_per_round(study) > study->plan->time_limit ? "time_limit"
                                                                                 : NULL;
}

static bool finish(RaStudy *study, const char *reason, GError **error)
{
    if (g_str_equal(reason, "time_limit"))
        ra_study_tell(study, RA_NEWS_NOTICE, "stopped after %u rounds, at the time limit",
                      study->history->rounds_done);
    if (!ra_launch_check_inputs(study, error))
        return false;
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    g_autofree char *now = ra_instant_now();
    cJSON_AddStringToObject(entry, "finished_at", now);
    cJSON_AddStringToObject(entry, "stopped_by", reason);
    return ra_study_note(study, entry, error);
}

bool ra_study_conduct(RaStudy *study, const RaJudge *judge, GError **error)
{
    if (study->history->ending)
        return true;
    guint look = FIRST_LOOK;
    bool is_warm = false;
    const char *reason;
    while (!(reason = reason_to_stop(study, judge, &look))) {
        if (is_warm ? !run_round((Round){.study = study, .round = study->history->rounds_done + 1},
                                 error)
                    : !warm_up(study, error))
            return false;
        is_warm = true;
    }
    return finish(study, reason, error);
}
