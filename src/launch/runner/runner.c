/* The course of a study: rounds, here or on Slurm, until it is decided or at a limit. */
#include "launch/study.h"

#include "base/instant.h"
#include "launch/rounds/launch.h"
#include "launch/rounds/round.h"
#include "launch/slurm/slurm.h"

#include <math.h>

/* A gate can stop here if a deterministic result has already decided it. */
enum { FIRST_LOOK = 2 };

typedef struct {
    RaStudy *study;
    const RaJudge *judge;
    guint look;      /* the number of rounds at which to ask it next */
    bool is_warm;    /* this machine, that is */
    guint fruitless; /* submissions in a row that added no round */
} Course;

static double rounds_in_time(const RaStudy *study)
{
    double each = ra_rounds_seconds_each(study);
    return each > 0 ? floor((study->plan->time_limit - study->history->seconds) / each) : INFINITY;
}

/* Why no more rounds are to be launched, or NULL. */
static const char *reason_to_stop(Course *course)
{
    const RaStudy *study = course->study;
    guint done = study->history->rounds_done;
    if (study->has_faulty_model)
        return "faulty_model";
    if (done >= study->plan->rounds)
        return "rounds";
    if (!ra_rounds_have_work(study))
        return "nothing_to_repeat";
    if (done < FIRST_LOOK)
        return NULL;
    if (course->judge && done >= course->look) {
        g_autoptr(GPtrArray) runs = ra_study_records(study);
        course->look = course->judge->next_look(runs, course->judge->data);
        if (course->look == 0)
            return "decided";
    }
    return rounds_in_time(study) < 1 ? "time_limit" : NULL;
}

static bool advance_here(Course *course, GError **error)
{
    RaStudy *study = course->study;
    if (course->is_warm)
        return ra_rounds_run_next(study, study->history->rounds_done + 1, error);
    course->is_warm = true;
    return ra_rounds_warm_up(study, error);
}

static bool advance_on_slurm(Course *course, GError **error)
{
    RaStudy *study = course->study;
    guint done = study->history->rounds_done;
    guint goal = MIN(course->judge ? course->look : G_MAXUINT, study->plan->rounds);
    guint rounds = (guint)fmin(goal - done, fmax(rounds_in_time(study), 1));
    if (!ra_slurm_submit(study, rounds, error) || !ra_slurm_collect(study, error))
        return false;
    course->fruitless = study->history->rounds_done > done ? 0 : course->fruitless + 1;
    const cJSON *lost = study->history->lost_jobs->child;
    if (course->fruitless <= study->plan->retries || !lost || !ra_rounds_have_work(study))
        return true;
    return ra_fail(error, "%u submissions in a row added no round. At the last, %s (log: %s/%s)",
                   course->fruitless, ra_json_get_string(lost->prev, "error"), study->folder,
                   ra_json_get_string(lost->prev, "log"));
}

static bool finish(RaStudy *study, const char *reason, GError **error)
{
    if (g_str_equal(reason, "time_limit"))
        ra_study_tell(study, RA_EVENT_NOTICE, "stopped after %u rounds, at the time limit",
                      study->history->rounds_done);
    if (!ra_launch_check_inputs(study, error))
        return false;
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    g_autofree char *now = ra_instant_now();
    cJSON_AddStringToObject(entry, "finished_at", now);
    cJSON_AddStringToObject(entry, "stopped_by", reason);
    return ra_journal_append(study->journal, entry, error);
}

bool ra_study_run(RaStudy *study, const RaJudge *judge, GError **error)
{
    Course course = {.study = study, .judge = judge, .look = FIRST_LOOK};
    bool is_local = study->executor == RA_EXECUTOR_LOCAL;
    if (study->history->ending)
        ra_study_tell(study, RA_EVENT_NOTICE, "%s holds a finished run, so nothing is launched",
                      study->folder);
    else if (!ra_slurm_collect(study, error))
        return false;
    while (!study->history->ending) {
        const char *reason = reason_to_stop(&course);
        if (reason     ? !finish(study, reason, error)
            : is_local ? !advance_here(&course, error)
                       : !advance_on_slurm(&course, error))
            return false;
    }
    return ra_study_adopt_prepared(study, error);
}
