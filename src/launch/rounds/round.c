#include "launch/rounds/round.h"

#include "base/number.h"
#include "launch/machine.h"
#include "launch/rounds/launch.h"

#include <math.h>

typedef struct {
    RaStudy *study;
    guint round;  /* 0 while warming up */
    guint warmup; /* which round of that it is, from 1 */
    guint ticket;
    GPtrArray *due;  /* RaTask */
    guint position;  /* of the launch that is running */
    gint64 launched; /* when it began */
} Round;

static double seconds_for(const RaStudy *study, const GPtrArray *tasks, guint from)
{
    double seconds = 0;
    for (guint i = from; i < tasks->len; i++) {
        const RaTaskState *past = ra_journal_state_of(study->history, tasks->pdata[i]);
        seconds += past->first || past->failures->child ? past->seconds : NAN;
    }
    return seconds;
}

bool ra_rounds_have_work(const RaStudy *study)
{
    g_autoptr(GPtrArray) due = ra_journal_state_due(study->history, study->tasks);
    return due->len > 0;
}

double ra_rounds_seconds_each(const RaStudy *study)
{
    g_autoptr(GPtrArray) due = ra_journal_state_due(study->history, study->tasks);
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
        seconds_for(study, round->due, round->position) + later * ra_rounds_seconds_each(study);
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

static void tell_progress(const Round *round, RaEventKind kind)
{
    g_autofree char *progress = say_progress(round);
    const RaTask *task = round->due->pdata[round->position];
    bool names_task = kind == RA_EVENT_MOMENT || round->round == 0;
    ra_study_tell(round->study, kind, "%s%s%s", progress, names_task ? ": " : "",
                  names_task ? task->label : "");
}

static void tick(void *round)
{
    tell_progress(round, RA_EVENT_MOMENT);
}

static bool run_round(Round round, GError **error)
{
    RaStudy *study = round.study;
    guint seed = (guint)ra_json_get_number(study->history->header, "seed");
    g_autoptr(GPtrArray) order = ra_tasks_shuffle(study->tasks, seed, round.ticket);
    g_autoptr(GPtrArray) due = ra_journal_state_due(study->history, order);
    round.due = due;
    for (; round.position < due->len; round.position++) {
        round.launched = g_get_monotonic_time();
        if (round.round == 0 || round.position == 0)
            tell_progress(&round, RA_EVENT_STEP);
        tick(&round);
        if (!ra_launch(study, &(RaTurn){due->pdata[round.position], round.round, tick, &round},
                       error))
            return false;
    }
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON_AddNumberToObject(entry, "ended_round", round.round);
    return round.round == 0 || ra_journal_append(study->journal, entry, error);
}

bool ra_rounds_run_next(RaStudy *study, guint ticket, GError **error)
{
    guint round = study->history->rounds_done + 1;
    return run_round((Round){.study = study, .round = round, .ticket = ticket}, error);
}

/* Each side may have other GPUs. */
static bool note_machine(RaStudy *study, GError **error)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    cJSON *machines = cJSON_AddObjectToObject(entry, "machine");
    for (guint side = 0; side < study->plan->sides->len; side++) {
        cJSON *machine = ra_machine_describe();
        ra_gpus_describe(study->nvml, ((RaTask *)study->tasks->pdata[side])->environment, machine);
        cJSON_AddItemToObject(machines, g_array_index(study->plan->sides, RaSide, side).id,
                              machine);
    }
    return ra_journal_append(study->journal, entry, error);
}

bool ra_rounds_warm_up(RaStudy *study, GError **error)
{
    bool ok = note_machine(study, error);
    for (guint i = 1; ok && i <= study->plan->warmup; i++)
        ok = run_round((Round){.study = study, .warmup = i, .ticket = G_MAXUINT - i}, error);
    return ok;
}
