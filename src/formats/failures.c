#include "formats/failures.h"

#include "base/json/print.h"
#include "base/text.h"
#include "formats/value.h"
#include "record/names/vocabulary.h"

#include <math.h>

/* Counts that cannot be a share are dropped, so that no policy allows the failure. */
static void set_share(RaFailure *failure, double failed, double attempted)
{
    const double largest_count = 1e15;
    if (failed >= 1 && failed <= attempted && attempted <= largest_count &&
        failed == floor(failed) && attempted == floor(attempted)) {
        failure->failed = (guint64)failed;
        failure->attempted = (guint64)attempted;
    }
}

static void read_failure(RaRun *run, const cJSON *node)
{
    g_autofree char *json = ra_json_canonical(node);
    const char *reason =
        cJSON_IsString(node) ? node->valuestring : ra_json_get_string(node, "reason");
    const char *measurement = ra_json_get_string(node, "measurement");
    RaFailure failure = {.measurement = measurement ? measurement : node->string,
                         .reason = reason && *reason ? reason : json,
                         .log = ra_json_get_string(node, "log")};
    set_share(&failure, ra_json_get_number(node, "failed"), ra_json_get_number(node, "attempted"));
    ra_run_add_failure(run, failure);
}

/* False for 0, false, null, an empty value, and text such as "none". */
static bool is_set(const cJSON *node)
{
    double count = 0;
    if (ra_json_number(node, &count))
        return count != 0;
    if (cJSON_IsString(node))
        return *node->valuestring && !ra_name_in(node->valuestring, RA_NAMES_NO_ERROR);
    return cJSON_IsTrue(node) || node->child;
}

void ra_failures_read(RaRun *run, const cJSON *failures)
{
    if (!failures || !is_set(failures))
        return;
    if (!failures->child)
        read_failure(run, failures);
    g_autoptr(GPtrArray) sorted =
        cJSON_IsObject(failures) ? ra_json_sorted_members(failures) : NULL;
    guint index = 0;
    for (const cJSON *node = failures->child; node; node = node->next)
        read_failure(run, sorted ? sorted->pdata[index++] : node);
}

/* A list may have one entry for each request, which is empty if the request succeeded. */
static bool has_set_value(const cJSON *node)
{
    for (const cJSON *element = node->child; element; element = element->next)
        if (is_set(element))
            return true;
    return !node->child && is_set(node);
}

/* Numbers do not count: under "error" a number is a measurement error, and under "failed" it counts
 * test cases. */
static bool is_error_message(const cJSON *node)
{
    double unused = 0;
    return !ra_json_number(node, &unused) && !cJSON_IsArray(node) && is_set(node);
}

static bool is_failed_status(const cJSON *node)
{
    return cJSON_IsString(node) && ra_name_in(node->valuestring, RA_NAMES_FAILED_STATUS);
}

static bool is_false(const cJSON *node)
{
    bool truth = true;
    return ra_parsed_value_boolean(node, &truth) && !truth;
}

static const struct {
    RaNameListId keys;
    bool (*reports_failure)(const cJSON *node);
} failure_checks[] = {
    {RA_NAMES_ERROR_COUNT_KEY, has_set_value},
    {RA_NAMES_ERROR_MESSAGE_KEY, is_error_message},
    {RA_NAMES_STATUS_KEY, is_failed_status},
    {RA_NAMES_SUCCESS_KEY, is_false},
};

void ra_failures_detect(RaRun *run, const char *measurement, const cJSON *member)
{
    for (size_t i = 0; i < G_N_ELEMENTS(failure_checks); i++) {
        if (!ra_name_in(member->string, failure_checks[i].keys) ||
            !failure_checks[i].reports_failure(member))
            continue;
        g_autofree char *json = ra_json_canonical(member);
        g_autofree char *value = ra_text_shorten(json, 200);
        g_autofree char *reason = g_strdup_printf("%s is %s", member->string, value);
        ra_run_add_failure(run, (RaFailure){.measurement = measurement, .reason = reason});
    }
}
