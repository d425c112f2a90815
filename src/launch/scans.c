/* Scans a plan's models before the first launch, so that no time is spent on a damaged one. */
#include "launch/study.h"

#include "base/os/folder.h"
#include "finding/scan_finding.h"
#include "tensor/scan/scan.h"

enum { MAX_RECORDED_FINDINGS = 20 };

/* The "scan" entry of a run record. */
static cJSON *summarise(const RaScan *scan, const char *reason)
{
    cJSON *summary = cJSON_CreateObject();
    cJSON_AddStringToObject(summary, "decision", ra_scan_decision_words[scan->decision]);
    g_autofree char *valid_reason = g_utf8_make_valid(reason, -1);
    cJSON_AddStringToObject(summary, "reason", valid_reason);
    cJSON *findings = cJSON_AddArrayToObject(summary, "findings");
    for (guint i = 0; i < MIN(scan->findings->len, MAX_RECORDED_FINDINGS); i++) {
        g_autofree char *text = ra_scan_finding_text(scan->findings->pdata[i]);
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        cJSON_AddItemToArray(findings, cJSON_CreateString(valid));
    }
    return summary;
}

static bool scan_model(RaStudy *study, const RaTask *task, GError **error)
{
    const RaModelVariant *variant = &task->variant;
    const cJSON *against = ra_json_get(ra_json_get(study->plan->document, "scan"), "against");
    const char *source_in_plan = cJSON_GetStringValue(
        cJSON_IsObject(against) && variant->model ? ra_json_get(against, variant->model) : against);
    g_autofree char *source = source_in_plan ? ra_path_resolve(task->folder, source_in_plan) : NULL;
    g_autofree char *path = ra_path_resolve(task->folder, variant->path);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_SCANNING, .name = variant->path});
    g_autoptr(RaScan) scan = ra_scan(path, source, 0, error);
    if (!scan)
        return ra_fail_at(error, "scan");
    g_autofree char *reason = ra_scan_reason(scan->findings, scan->clean_summary);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_SCANNED,
                                   .name = variant->path,
                                   .decision = ra_scan_decision_words[scan->decision],
                                   .reason = reason});
    cJSON_AddItemToObject(study->scans, path, summarise(scan, reason));
    study->has_faulty_model |= scan->decision == RA_SCAN_FAULTY;
    return true;
}

const cJSON *ra_study_scan_of(const RaStudy *study, guint run_index, const char *model)
{
    g_autofree char *path =
        model ? ra_path_resolve(ra_plan_run(study->plan, run_index)->folder, model) : NULL;
    return path ? ra_json_get(study->scans, path) : NULL;
}

bool ra_study_scan(RaStudy *study, GError **error)
{
    study->scans = cJSON_CreateObject();
    for (guint i = 0; study->plan->scans && i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        if (!ra_study_scan_of(study, task->run_index, task->variant.path) &&
            !scan_model(study, task, error))
            return false;
    }
    return true;
}
