#include "launch/records/failures.h"

#include "launch/process/plugin_search.h"

/* The failures of one task. Launches that failed in the same way become one failure, with the log
 * of the first. */
typedef struct {
    GPtrArray *distinct; /* Repeated, in order of first appearance */
    GHashTable *by_text; /* owns them */
} Failures;

typedef struct {
    RaFailure failure;
    char *reason;
    guint count;
} Repeated;

static void free_repeated(void *repeated)
{
    g_free(((Repeated *)repeated)->reason);
    g_free(repeated);
}

static void clear_failures(Failures *failures)
{
    g_ptr_array_unref(failures->distinct);
    g_hash_table_unref(failures->by_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Failures, clear_failures)

static void add_failure(const Failures *failures, RaFailure failure)
{
    const char *part = failure.measurement;
    g_autofree char *reason = g_strconcat(part ? part : "", part ? ": " : "", failure.reason, NULL);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s",
                                            failure.failed, failure.attempted, reason);
    Repeated *repeated = g_hash_table_lookup(failures->by_text, text);
    if (!repeated) {
        repeated = g_new(Repeated, 1);
        *repeated = (Repeated){failure, g_steal_pointer(&reason), 0};
        g_hash_table_insert(failures->by_text, g_steal_pointer(&text), repeated);
        g_ptr_array_add(failures->distinct, repeated);
    }
    repeated->count++;
}

static RaFailure failure_of_entry(const cJSON *entry)
{
    return (RaFailure){.reason = ra_json_get_string(entry, "error"),
                       .log = ra_json_get_string(entry, "log")};
}

/* Adds what the launches' own output reports. Returns whether any output says that it is partial.
 */
static bool add_reported(const Failures *failures, const GArray *launches)
{
    bool is_partial = false;
    for (guint i = 0; i < launches->len; i++) {
        const RaLaunchResults *launch = &g_array_index(launches, RaLaunchResults, i);
        const RaRun *results = launch->results;
        for (guint j = 0; j < results->failures->len; j++) {
            RaFailure failure = g_array_index(results->failures, RaFailure, j);
            failure.log = launch->log;
            add_failure(failures, failure);
        }
        if (ra_run_has_failed_status(results)) {
            g_autofree char *reason =
                g_strdup_printf("the results have the status \"%s\"", results->status);
            add_failure(failures, (RaFailure){.reason = reason, .log = launch->log});
        }
        is_partial |= results->status && g_ascii_strcasecmp(results->status, "partial") == 0;
    }
    return is_partial;
}

/* A plugin often runs the code under test, so its crash may be what sets the runs apart. Only the
 * runs of an audit are the same code. */
static bool is_hidden_by_retry(const RaStudy *study, const cJSON *retry)
{
    return study->plan->kind != RA_PLAN_AUDIT && cJSON_IsTrue(ra_json_get(retry, "crashed"));
}

static guint count_retries(const RaStudy *study, guint task_index)
{
    const RaTask *task = study->tasks->pdata[task_index];
    const cJSON *retries = ra_journal_state_of(study->state, task)->retries;
    guint count = 0;
    for (const cJSON *retry = retries->child; retry; retry = retry->next)
        count += !is_hidden_by_retry(study, retry);
    return count;
}

/* A fault that is unrelated to what is measured hits all runs about as often. Returns the number of
 * retries that suggests otherwise. It is lowest for a head whose plugin may retry for any reason.
 * The shipped plugins retry only for known faults, such as llama.cpp's lost lines of output. */
static guint suspicious_count(const RaStudy *study, const RaTask *task, guint count_in_other_run)
{
    bool is_head = study->plan->kind == RA_PLAN_GATE && task->run_index == 1;
    return 3 * count_in_other_run + (is_head && !ra_plugin_is_shipped(task->plugin) ? 2 : 5);
}

static void add_one_sided_retries(const RaStudy *study, guint task_index, const Failures *failures)
{
    const RaTask *task = study->tasks->pdata[task_index];
    guint count = count_retries(study, task_index);
    for (guint run = 0; run < study->plan->runs->len; run++) {
        guint other_count = count_retries(study, task_index - task->run_index + run);
        if (count < suspicious_count(study, task, other_count))
            continue;
        RaFailure failure =
            failure_of_entry(ra_journal_state_of(study->state, task)->retries->child);
        g_autofree char *reason = g_strdup_printf(
            "%u launches had to be retried, against %u in %s. The first error was: %s", count,
            other_count, ra_plan_run(study->plan, run)->id, failure.reason);
        failure.reason = reason;
        add_failure(failures, failure);
        return;
    }
}

/* Returns whether the output of some launch says that it is partial. */
static bool add_task_failures(const RaStudy *study, guint task_index, RaRun *run)
{
    const RaTask *task = study->tasks->pdata[task_index];
    const RaTaskState *task_state = ra_journal_state_of(study->state, task);
    g_auto(Failures) failures = {
        g_ptr_array_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_repeated)};
    for (const cJSON *entry = task_state->failures->child; entry; entry = entry->next)
        add_failure(&failures, failure_of_entry(entry));
    for (const cJSON *entry = task_state->retries->child; entry; entry = entry->next)
        if (is_hidden_by_retry(study, entry))
            add_failure(&failures, failure_of_entry(entry));
    add_one_sided_retries(study, task_index, &failures);
    bool is_partial = add_reported(&failures, task_state->discarded);
    is_partial |= add_reported(&failures, task_state->launches);
    if (!ra_task_was_launched(task_state) && !study->has_faulty_model)
        add_failure(&failures, (RaFailure){.reason = "the measurement was never launched"});

    for (guint i = 0; i < failures.distinct->len; i++) {
        const Repeated *repeated = failures.distinct->pdata[i];
        g_autofree char *with_count =
            g_strdup_printf("%s, in %u launches", repeated->reason, repeated->count);
        RaFailure failure = repeated->failure;
        failure.measurement = task->record_key;
        failure.reason = repeated->count > 1 ? with_count : repeated->reason;
        ra_run_add_failure(run, failure);
    }
    return is_partial;
}

/* If any run has a faulty model, nothing is launched, so every run gets a failure. */
static void add_faulty_models(const RaStudy *study, guint run_index, RaRun *run)
{
    const GArray *variants = ra_plan_run(study->plan, run_index)->variants;
    for (guint i = 0; i < variants->len; i++) {
        const char *path = g_array_index(variants, RaModelVariant, i).path;
        const cJSON *scan = ra_study_scan_of(study, run_index, path);
        if (g_strcmp0(ra_json_get_string(scan, "decision"), "faulty") != 0)
            continue;
        g_autofree char *reason =
            g_strconcat(path, " is faulty. ", ra_json_get_string(scan, "reason"), NULL);
        ra_run_add_failure(run, (RaFailure){.measurement = "the scan", .reason = reason});
    }
    if (run->failures->len == 0)
        ra_run_add_failure(
            run, (RaFailure){.reason = "not launched, because another run's model is faulty"});
}

void ra_records_add_failures(const RaStudy *study, guint run_index, RaRun *run)
{
    bool is_partial = false;
    for (guint i = run_index; i < study->tasks->len; i += study->plan->runs->len)
        is_partial |= add_task_failures(study, i, run);
    if (study->has_faulty_model)
        add_faulty_models(study, run_index, run);
    /* A share of failed requests leaves no result out, and the policy may allow it. */
    for (guint i = 0; i < run->failures->len; i++)
        is_partial |= g_array_index(run->failures, RaFailure, i).attempted == 0;
    run->status = is_partial ? "partial" : "complete";
}
