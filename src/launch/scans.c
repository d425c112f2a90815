/* Scans a plan's models before any time is spent on them. */
#include "launch/study.h"

#include "tensor/scan/scan.h"

enum { MOST_FINDINGS = 20 };

static cJSON *summarise(const RaScan *scan)
{
    cJSON *summary = cJSON_CreateObject();
    cJSON_AddStringToObject(summary, "decision", ra_scan_decision_words[scan->decision]);
    g_autofree char *reason = g_utf8_make_valid(scan->reason, -1);
    cJSON_AddStringToObject(summary, "reason", reason);
    cJSON *findings = cJSON_AddArrayToObject(summary, "findings");
    for (guint i = 0; i < MIN(scan->findings->len, MOST_FINDINGS); i++) {
        const RaScanFinding *finding = scan->findings->pdata[i];
        g_autofree char *text =
            g_strdup_printf("%s %s", ra_scan_finding_subject(finding), finding->message);
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        cJSON_AddItemToArray(findings, cJSON_CreateString(valid));
    }
    return summary;
}

static bool scan_subject(RaStudy *study, const RaSubject *subject, GError **error)
{
    const cJSON *against = ra_json_get(ra_json_get(study->plan->document, "scan"), "against");
    const char *named = cJSON_GetStringValue(
        cJSON_IsObject(against) && subject->model ? ra_json_get(against, subject->model) : against);
    g_autofree char *source = named ? ra_plan_resolve(study->plan, named) : NULL;
    g_autofree char *path = ra_plan_resolve(study->plan, subject->path);
    ra_study_tell(study, RA_EVENT_STATUS, "scanning %s", subject->path);
    g_autoptr(RaScan) scan = ra_scan(path, source, 0, error);
    if (!scan)
        return ra_fail_at(error, "scan");
    ra_study_tell(study, RA_EVENT_NOTICE, "%s: %s: %s", subject->path,
                  ra_scan_decision_words[scan->decision], scan->reason);
    cJSON_AddItemToObject(study->scans, subject->path, summarise(scan));
    study->has_faulty_model |= scan->decision == RA_SCAN_FAULTY;
    return true;
}

bool ra_study_scan(RaStudy *study, GError **error)
{
    study->scans = cJSON_CreateObject();
    for (guint i = 0; study->plan->scans && i < study->tasks->len; i++) {
        const RaSubject *subject = &((RaTask *)study->tasks->pdata[i])->subject;
        if (!ra_json_get(study->scans, subject->path) && !scan_subject(study, subject, error))
            return false;
    }
    return true;
}
