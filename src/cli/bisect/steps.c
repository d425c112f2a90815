#include "cli/bisect/steps.h"

#include "base/secrets/set.h"
#include "bisect/focus.h"
#include "bisect/search.h"
#include "launch/process/interrupt.h"
#include "launch/records/results.h"
#include "report/bisect/report.h"

static void clear_step_study(RaStepStudy *study)
{
    ra_study_run_clear(&study->run);
    g_clear_pointer(&study->plan, ra_plan_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaStepStudy, clear_step_study)

void ra_bisector_clear(RaBisector *bisector)
{
    g_clear_pointer(&bisector->bisection, ra_bisection_free);
    clear_step_study(&bisector->ends);
    g_clear_pointer(&bisector->journal, ra_bisect_journal_close);
}

static void look_up_subject(const RaBisector *bisector, const char *commit)
{
    GHashTable *subjects = bisector->bisection->subjects;
    if (!g_hash_table_contains(subjects, commit))
        g_hash_table_insert(subjects, g_strdup(commit),
                            ra_repository_subject(bisector->revisions->repository, commit));
}

static void announce(const RaBisector *bisector, const RaStep *step)
{
    look_up_subject(bisector, step->head);
    g_autofree char *head = ra_describe_commit(bisector->bisection, step->head);
    ra_cli_message("step %u, %s: %s against %.*s", step->number, ra_step_kind_words[step->kind],
                   head, RA_SHORT_HASH, step->base);
}

static void report_outcome(const RaStep *step)
{
    g_autofree char *outcome = ra_describe_step_outcome(step);
    ra_cli_message("step %u: %s", step->number, outcome);
}

static char *folder_of(const RaStep *step)
{
    return g_strdup_printf("steps/%02u-%.*s", step->number, RA_SHORT_HASH, step->head);
}

static bool set_up_study(const RaBisector *bisector, const RaStep *step, RaStepStudy *study,
                         GError **error)
{
    RaRevisionPlan *revisions = bisector->revisions;
    g_autoptr(cJSON) focused =
        step->kind == RA_STEP_ENDS
            ? NULL
            : ra_focus_plan(revisions->document, bisector->bisection, bisector->measurement, step);
    study->plan = ra_revision_plan_gate(revisions, focused ? focused : revisions->document,
                                        step->base, step->head, error);
    if (!study->plan || !ra_study_run_set_up(&study->run, study->plan, bisector->options, error))
        return false;
    study->run.progress.is_one_of_many = true;
    return true;
}

/* A step that has finished launches nothing, and gives the same verdict again. */
static bool finish_study(const RaBisector *bisector, const RaStep *step, RaStepStudy *study,
                         GError **error)
{
    g_autofree char *name = folder_of(step);
    g_autofree char *folder = g_build_filename(bisector->options->folder, name, NULL);
    return ra_study_run_finish(&study->run, folder, /* resume */ true, error);
}

static void record_verdict(const RaBisector *bisector, RaStep *step, const RaVerdict *verdict)
{
    const RaAlignedQuantity *followed = bisector->bisection->followed;
    ra_step_set_verdict(step, verdict, followed ? followed->name : NULL);
    step->evidence = folder_of(step);
    if (step->outcome == RA_STEP_NOT_MEASURED) {
        g_auto(RaExplanation) explanation = ra_explain(verdict);
        step->error = g_strdup(explanation.reason->str);
    }
}

/* A commit that does not build becomes the step's outcome. */
static bool build(const RaBisector *bisector, const char *commit, RaStep *step, GError **error)
{
    if (!ra_bisect_journal_build_error(bisector->journal, commit)) {
        g_autoptr(GError) cause = NULL;
        RaBuildStatus status = ra_build(&bisector->revisions->builder, commit, &cause);
        if (status == RA_BUILD_OK)
            return true;
        if (status == RA_BUILD_ABORTED)
            return ra_fail(error, "%s", cause->message);
        ra_hide_secrets_in_message(&cause->message);
        if (!ra_bisect_journal_add_build_error(bisector->journal, commit, cause->message, error))
            return false;
    }
    step->outcome = RA_STEP_NOT_BUILT;
    step->error = g_strdup(ra_bisect_journal_build_error(bisector->journal, commit));
    step->evidence = ra_build_log(commit);
    return true;
}

/* An error before the first launch is the commit's: its program may be missing, or refuse a flag.
 */
static bool measure(const RaBisector *bisector, RaStep *step, GError **error)
{
    g_auto(RaStepStudy) study = {0};
    g_autoptr(GError) cause = NULL;
    if (set_up_study(bisector, step, &study, &cause) &&
        finish_study(bisector, step, &study, &cause)) {
        record_verdict(bisector, step, study.run.verdict);
        return true;
    }
    if (ra_interrupt_signal() || (study.run.study && study.run.study->state->header))
        return ra_fail(error, "%s", cause->message);
    step->error = g_utf8_make_valid(cause->message, -1);
    return true;
}

static bool run_step(RaStep *step, void *data, GError **error)
{
    const RaBisector *bisector = data;
    announce(bisector, step);
    if (!build(bisector, step->base, step, error) ||
        (!step->error && !build(bisector, step->head, step, error)) ||
        (!step->error && !measure(bisector, step, error)))
        return false;
    report_outcome(step);
    return true;
}

/* The measurement that gives the followed quantity. A suite may have several. */
static const char *find_measurement(const RaStudy *study, const RaBisection *bisection)
{
    const RaAlignedQuantity *followed = bisection->followed;
    g_autoptr(GHashTable) sources = ra_study_measurement_by_result(study);
    const RaMeasurement *own = followed ? g_hash_table_lookup(sources, followed->name) : NULL;
    for (guint i = 0; own && followed->suite && i < bisection->ends->quantities->len; i++) {
        const RaAlignedQuantity *part = bisection->ends->quantities->pdata[i];
        if (part->suite == followed->suite && g_hash_table_lookup(sources, part->name) != own)
            return NULL;
    }
    return own ? own->name : NULL;
}

static bool gate_ends(RaBisector *bisector, GError **error)
{
    const RaCommitRange *range = &bisector->revisions->range;
    RaBisection *bisection = bisector->bisection;
    RaStep *step = ra_bisection_add_step(bisection, RA_STEP_ENDS, range->first, range->last);
    announce(bisector, step);
    if (!ra_revision_plan_build_ends(bisector->revisions, error) ||
        !set_up_study(bisector, step, &bisector->ends, error) ||
        !ra_bisect_journal_begin(bisector->journal, error))
        return false;
    bool ok = finish_study(bisector, step, &bisector->ends, error);
    bisector->has_begun = ra_study_run_can_resume(&bisector->ends.run);
    if (!ok)
        return false;
    bisection->ends = bisector->ends.run.verdict;
    bisection->followed = ra_choose_followed(bisection->ends);
    bisector->measurement = find_measurement(bisector->ends.run.study, bisection);
    record_verdict(bisector, step, bisection->ends);
    report_outcome(step);
    return true;
}

bool ra_bisector_run(RaBisector *bisector, GError **error)
{
    const RaRunOptions *options = bisector->options;
    RaBisection *bisection = bisector->bisection = ra_bisection_new();
    bisector->journal =
        ra_bisect_journal_open(options->folder, bisector->revisions, options->resume, error);
    if (!bisector->journal || !gate_ends(bisector, error))
        return false;
    if (((const RaStep *)bisection->steps->pdata[0])->outcome != RA_STEP_BAD)
        return true;
    g_autoptr(GPtrArray) worse = ra_bisection_also_worse(bisection);
    bisection->breaks_only_bounds = !bisection->followed && worse->len > 0;
    if (bisection->breaks_only_bounds)
        return true;
    ra_cli_message("following %s",
                   bisection->followed ? bisection->followed->name : "the generated text");
    if (!ra_bisect(bisection, bisector->revisions->repository, run_step, bisector, error))
        return false;
    const GPtrArray *candidates = bisection->candidates;
    for (guint i = 0; i < candidates->len; i++)
        if (candidates->len <= RA_MAX_LISTED_CANDIDATES || i == 0 || i == candidates->len - 1)
            look_up_subject(bisector, candidates->pdata[i]);
    return true;
}

bool ra_bisector_bundle(RaBisector *bisector, GError **error)
{
    const RaBisection *bisection = bisector->bisection;
    const RaStep *step =
        bisection->confirmation ? bisection->confirmation : bisection->steps->pdata[0];
    const RaPublishedRevisions revisions =
        ra_revision_plan_describe(bisector->revisions, step->base, step->head);
    g_auto(RaStepStudy) study = {0};
    return !bisector->options->bundling.folder ||
           (set_up_study(bisector, step, &study, error) &&
            finish_study(bisector, step, &study, error) &&
            ra_study_run_bundle(&study.run, bisector->options, &revisions, error));
}
