/* Scans a plan's models before the first launch, so that no time is spent on a damaged one. */
#include "launch/study.h"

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

static bool scan_variant(RaStudy *study, const RaModelVariant *variant, GError **error)
{
    const cJSON *against = ra_json_get(ra_json_get(study->plan->document, "scan"), "against");
    const char *source_in_plan = cJSON_GetStringValue(
        cJSON_IsObject(against) && variant->model ? ra_json_get(against, variant->model) : against);
    g_autofree char *source = source_in_plan ? ra_plan_resolve(study->plan, source_in_plan) : NULL;
    g_autofree char *path = ra_plan_resolve(study->plan, variant->path);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_SCANNING, .name = variant->path});
    g_autoptr(RaScan) scan = ra_scan(path, source, 0, error);
    if (!scan)
        return ra_fail_at(error, "scan");
    g_autofree char *reason = ra_scan_reason(scan->findings, scan->clean_summary);
    ra_study_emit(study, (RaEvent){.kind = RA_EVENT_SCANNED,
                                   .name = variant->path,
                                   .decision = ra_scan_decision_words[scan->decision],
                                   .reason = reason});
    cJSON_AddItemToObject(study->scans, variant->path, summarise(scan, reason));
    study->has_faulty_model |= scan->decision == RA_SCAN_FAULTY;
    return true;
}

bool ra_study_scan(RaStudy *study, GError **error)
{
    study->scans = cJSON_CreateObject();
    for (guint i = 0; study->plan->scans && i < study->tasks->len; i++) {
        const RaModelVariant *variant = &((RaTask *)study->tasks->pdata[i])->variant;
        if (!ra_json_get(study->scans, variant->path) && !scan_variant(study, variant, error))
            return false;
    }
    return true;
}
