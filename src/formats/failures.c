#include "formats/failures.h"

#include "base/json/print.h"
#include "base/text.h"
#include "formats/value.h"
#include "record/names/vocabulary.h"
#include "record/status.h"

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

/* The number of requests or items that another member of the same object gives, or NaN. */
static double find_attempted(const cJSON *member)
{
    /* cJSON links the first member back to the last. */
    cJSON object = {.type = cJSON_Object, .child = (cJSON *)member};
    while (object.child->prev && object.child->prev->next)
        object.child = object.child->prev;
    double attempted = NAN;
    for (const char *const *key = ra_name_list_words(RA_NAMES_ATTEMPTED_COUNT_KEY);
         *key && isnan(attempted); key++)
        attempted = ra_json_get_number(&object, *key);
    return attempted;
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
    if (cJSON_IsNumber(node) && node->string && ra_name_in(node->string, RA_NAMES_FAILED_COUNT_KEY))
        set_share(&failure, node->valuedouble, find_attempted(node));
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
    {RA_NAMES_SUCCESS_KEY, is_false},
};

/* A task that fails its tests is an outcome, and not a measurement that failed. */
static bool is_failed_status(const cJSON *member, bool is_top_level)
{
    const double first_http_error = 400;
    const double last_http_error = 599;
    double code = NAN;
    bool passed = false;
    if (!ra_status_is_key(member->string))
        return false;
    if (ra_json_number(member, &code))
        return code >= first_http_error && code <= last_http_error;
    return cJSON_IsString(member) && ra_status_of(member->valuestring) == RA_STATUS_FAILURE &&
           (is_top_level || !ra_parsed_value_outcome(member->string, member, &passed));
}

/* A list with empty entries has one entry for each request. Any other lists only the errors. */
static void count_failed_requests(RaFailure *failure, const cJSON *member)
{
    double failed = 0;
    double length = 0;
    for (const cJSON *element = member->child; element; element = element->next) {
        failed += is_set(element) && !cJSON_IsNumber(element);
        length++;
    }
    if (cJSON_IsArray(member) || ra_json_number(member, &failed))
        set_share(failure, failed, failed < length ? length : find_attempted(member));
}

bool ra_failures_may_be_under(const char *key)
{
    bool is_known = ra_status_is_key(key);
    for (size_t i = 0; i < G_N_ELEMENTS(failure_checks); i++)
        is_known |= ra_name_in(key, failure_checks[i].keys);
    return is_known;
}

bool ra_failures_is_reported(const cJSON *member, bool is_top_level)
{
    bool has_failed = is_failed_status(member, is_top_level);
    for (size_t i = 0; i < G_N_ELEMENTS(failure_checks); i++)
        has_failed |= ra_name_in(member->string, failure_checks[i].keys) &&
                      failure_checks[i].reports_failure(member);
    return has_failed;
}

void ra_failures_detect(RaRun *run, const char *measurement, const cJSON *member)
{
    if (!ra_failures_is_reported(member, !measurement))
        return;
    g_autofree char *json = ra_json_canonical(member);
    g_autofree char *value = ra_text_shorten(json, 200);
    g_autofree char *reason = g_strdup_printf("%s is %s", member->string, value);
    RaFailure failure = {.measurement = measurement, .reason = reason};
    if (ra_name_in(member->string, RA_NAMES_FAILED_COUNT_KEY))
        count_failed_requests(&failure, member);
    ra_run_add_failure(run, failure);
}
