#include "launch/records/failures.h"

/* Launches that failed for the same reason become one failure, with the log of the first. */
static void add_failed_launches(const RaTask *task, const cJSON *failed_launches, RaRun *run)
{
    for (const cJSON *entry = failed_launches->child; entry; entry = entry->next) {
        const char *reason = ra_json_get_string(entry, "error");
        guint count = 0;
        const cJSON *first = NULL;
        for (const cJSON *other = failed_launches->child; other; other = other->next) {
            bool is_same = g_str_equal(reason, ra_json_get_string(other, "error"));
            if (is_same && !first)
                first = other;
            count += is_same;
        }
        g_autofree char *with_count = g_strdup_printf("%s, in %u launches", reason, count);
        if (entry == first)
            ra_run_add_failure(run, (RaFailure){.measurement = task->record_key,
                                                .reason = count > 1 ? with_count : reason,
                                                .log = ra_json_get_string(entry, "log")});
    }
}

/* If any run has a faulty model, nothing is launched, so every run gets a failure. */
static void add_faulty_models(const RaStudy *study, guint run_index, RaRun *run)
{
    const GArray *variants = ra_plan_run(study->plan, run_index)->variants;
    for (guint i = 0; i < variants->len; i++) {
        const char *path = g_array_index(variants, RaModelVariant, i).path;
        const cJSON *scan = ra_json_get(study->scans, path);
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
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        const RaTaskState *task_state = ra_journal_state_of(study->state, task);
        if (task->run_index != run_index)
            continue;
        add_failed_launches(task, task_state->failures, run);
        if (!ra_task_was_launched(task_state) && !study->has_faulty_model)
            ra_run_add_failure(run, (RaFailure){.measurement = task->record_key,
                                                .reason = "the measurement was never launched"});
    }
    if (study->has_faulty_model)
        add_faulty_models(study, run_index, run);
}
