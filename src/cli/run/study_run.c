#include "cli/run/study_run.h"

#include "base/json/print.h"
#include "base/os/folder.h"
#include "base/os/output.h"
#include "bundle/plan/publish.h"
#include "cli/run/run_comparison.h"
#include "formats/record/published.h"
#include "formats/record/record.h"
#include "judge/modes/gate.h"
#include "judge/modes/judge.h"
#include "judge/modes/settled.h"
#include "launch/folder.h"
#include "launch/process/interrupt.h"
#include "launch/records/records.h"
#include "launch/runner/runner.h"
#include "launch/setup/begin.h"
#include "launch/setup/plugins.h"
#include "record/secrets.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <signal.h>

void ra_study_run_clear(RaStudyRun *run)
{
    g_clear_pointer(&run->verdict, ra_verdict_free);
    g_clear_pointer(&run->comparison, ra_comparison_free);
    g_clear_pointer(&run->runs, g_ptr_array_unref);
    if (run->last_record)
        g_string_free(run->last_record, TRUE);
    g_clear_pointer(&run->study, ra_study_free);
    ra_progress_clear(&run->progress);
}

/* `planned_rounds` overrides the number in a gate's records, unless it is 0. */
static RaJudgeInput judge_input(const RaStudy *study, const GPtrArray *runs, guint planned_rounds)
{
    return (RaJudgeInput){
        .mode = study->plan->kind == RA_PLAN_GATE ? RA_GATE : RA_AUDIT,
        .runs = (const RaRun *const *)runs->pdata,
        .run_count = runs->len,
        .policy = study->policy,
        .planned_rounds = planned_rounds,
    };
}

static RaVerdict *judge(const RaStudy *study, const GPtrArray *runs, guint planned_rounds)
{
    const RaJudgeInput input = judge_input(study, runs, planned_rounds);
    return ra_judge(&input);
}

static guint next_look(const GPtrArray *runs, GPtrArray **unsettled, void *data)
{
    const RaStudy *study = data;
    g_autoptr(RaVerdict) verdict = judge(study, runs, 0);
    *unsettled = ra_gate_unsettled_names(verdict);
    return ra_gate_next_look(verdict, study->plan->rounds);
}

/* An RaEstimator for the progress display. A gate is judged as if it ended now, because between its
 * looks it would ignore the latest rounds. This verdict is only shown, and decides nothing. */
static char *estimate_so_far(void *data)
{
    const RaStudy *study = data;
    g_autoptr(GPtrArray) runs = ra_study_records(study);
    g_autoptr(RaVerdict) verdict =
        judge(study, runs, study->plan->kind == RA_PLAN_GATE ? study->state->rounds_done : 0);
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    if (sorted->len == 0)
        return NULL;
    /* If every quantity passes, show the one with the largest change. */
    const RaAlignedQuantity *shown =
        ra_is_notable(sorted->pdata[0]) ? sorted->pdata[0] : ra_largest_change(sorted);
    RaPhrase interval = ra_phrase_interval(shown);
    return g_strdup_printf(*interval.text ? "%s %s (%s)" : "%s %s%s", shown->name,
                           ra_phrase_change(shown).text, interval.text);
}

/* Writes are atomic, so a file that exists from before a resume is complete, and is not replaced.
 */
static bool save_once(const RaStudy *study, const char *name, const GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(study->folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (ra_folder_make(parent, error) && ra_output_write(path, text, error));
}

/* Returns the record as read back from its text, so that judging the file later gives the same
 * verdict. The file itself is never judged, since anyone may have changed it. */
static RaRun *save_record(const RaStudy *study, const RaRun *built, GString *text, GError **error)
{
    g_autoptr(cJSON) record = ra_record_build(built);
    ra_record_add_summary_fields(record, built);
    ra_json_print(g_string_truncate(text, 0), record, RA_MAX_JSON_DEPTH);
    g_autofree char *name = ra_folder_record_name(study->plan, built->id);
    g_autofree char *path = g_build_filename(study->folder, name, NULL);
    g_autoptr(cJSON) saved =
        save_once(study, name, text, error) ? ra_json_parse(text->str, RA_FIRST_LINE, error) : NULL;
    RaRun *run = saved ? ra_record_read(saved, error) : NULL;
    if (run)
        run->path = ra_run_intern(run, path);
    return run;
}

/* Leaves the text of the last record in `last_text`. */
static GPtrArray *save_records(const RaStudy *study, GString *last_text, GError **error)
{
    if (!ra_folder_check_owner(study, study->folder, error))
        return NULL;
    g_autoptr(GPtrArray) built = ra_study_records(study);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    for (guint i = 0; i < built->len; i++) {
        RaRun *run = save_record(study, built->pdata[i], last_text, error);
        if (!run)
            return NULL;
        g_ptr_array_add(runs, run);
    }
    /* As audit and gate do when they read the files. */
    return ra_runs_hide_secrets((RaRun **)runs->pdata, runs->len, error) ? g_steal_pointer(&runs)
                                                                         : NULL;
}

bool ra_save_reports_once(const char *folder, const char *json_name, const RaReportType *type,
                          const void *result, GError **error)
{
    const char *const names[] = {json_name, "analysis.md"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
            !ra_outputs_write_file(type, path, result, error))
            return false;
    }
    return true;
}

static RaJudgeInput final_input(const RaStudyRun *run)
{
    RaJudgeInput input = judge_input(run->study, run->runs, 0);
    input.labels = (const char *const *)run->captions->labels;
    input.title = run->captions->title;
    return input;
}

static bool conclude(RaStudyRun *run, GError **error)
{
    RaStudy *study = run->study;
    const char *json_name = ra_folder_json_report_name(study->plan);
    if (run->runs->len == 1)
        return true;
    if (study->plan->kind != RA_PLAN_COMPARE) {
        const RaJudgeInput input = final_input(run);
        run->verdict = ra_judge(&input);
        return ra_save_reports_once(study->folder, json_name, &ra_verdict_report, run->verdict,
                                    error);
    }
    run->comparison = ra_run_comparison(study, run->runs, run->captions->title, error);
    study->has_begun = run->comparison; /* after an error, --resume would end in the same one */
    return run->comparison && ra_save_reports_once(study->folder, json_name, &ra_comparison_report,
                                                   run->comparison, error);
}

static bool launch(RaStudyRun *run, const char *folder, bool resume, GError **error)
{
    RaStudy *study = run->study;
    if (!ra_study_begin(study, folder, resume, error))
        return false;
    if (study->plan->runs->len > 1)
        run->progress.estimator =
            study->plan->kind == RA_PLAN_COMPARE ? ra_run_comparison_so_far : estimate_so_far;
    run->progress.estimator_data = study;
    const RaStoppingRule gate_rule = {next_look, study};
    g_autoptr(GString) policy_text = g_string_new(study->policy_text);
    return save_once(study, "policy.json", policy_text, error) &&
           ra_study_run(study, study->plan->kind == RA_PLAN_GATE ? &gate_rule : NULL, error);
}

bool ra_study_run_set_up(RaStudyRun *run, const RaPlan *plan, const RaRunOptions *options,
                         GError **error)
{
    run->captions = &options->plan.inputs;
    run->study = ra_study_new(plan, ra_progress_listener(&run->progress), error);
    if (!run->study)
        return false;
    run->study->executor = options->executor;
    return ra_study_find_plugins(run->study, error) ||
           ra_secrets_hide_in_error(run->study->secrets, error);
}

bool ra_study_run_finish(RaStudyRun *run, const char *folder, bool resume, GError **error)
{
    bool ok = launch(run, folder, resume, error);
    ra_progress_erase(&run->progress);
    run->last_record = g_string_new(NULL);
    run->runs = ok ? save_records(run->study, run->last_record, error) : NULL;
    return (run->runs && conclude(run, error)) ||
           ra_secrets_hide_in_error(run->study->secrets, error);
}

bool ra_study_run_can_resume(const RaStudyRun *run)
{
    return run->study && run->study->has_begun;
}

bool ra_study_run_bundle(const RaStudyRun *run, const RaRunOptions *options,
                         const RaPublishedRevisions *revisions, GError **error)
{
    const RaBundling *bundling = &options->bundling;
    if (!bundling->folder)
        return true;
    g_autoptr(RaPublishedPlan) plan =
        ra_publish_plan(run->study, revisions, bundling->privacy, error);
    if (!plan)
        return false;
    for (guint i = 0; i < plan->warnings->len; i++)
        ra_cli_message("%s: %s", bundling->folder, (const char *)plan->warnings->pdata[i]);
    const RaJudgeInput input = final_input(run);
    const RaCompareInput compared = ra_run_compare_input(run->study, run->runs, input.title);
    const RaPacking packing = {bundling->privacy, plan};
    return ra_bundling_write(bundling,
                             run->comparison ? ra_bundle_pack_comparison(&compared, run->comparison,
                                                                         NULL, packing, error)
                                             : ra_bundle_pack(&input, run->verdict, packing, error),
                             &options->output.outputs, error);
}

RaExit ra_end_launching(RaExit status, bool can_resume, GError **error)
{
    int number = ra_interrupt_signal();
    if (status != RA_EXIT_ERROR || (!can_resume && !number))
        return status;
    /* After a signal, the error itself is only a side effect. */
    g_autoptr(GError) cause = g_steal_pointer(error);
    ra_fail(error, "%s. To continue, run the same command with --resume",
            number ? "interrupted" : cause->message);
    if (number) {
        ra_cli_message("%s", (*error)->message);
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
    return status;
}
