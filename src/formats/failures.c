#include "formats/failures.h"

#include "base/json/print.h"
#include "base/text.h"
#include "formats/value.h"
#include "record/names/vocabulary.h"

static void read_failure(RaRun *run, const cJSON *node)
{
    g_autofree char *whole = ra_json_canonical(node);
    const char *reason =
        cJSON_IsString(node) ? node->valuestring : ra_json_get_string(node, "reason");
    const char *measurement = ra_json_get_string(node, "measurement");
    ra_run_add_failure(run, (RaFailure){.measurement = measurement ? measurement : node->string,
                                        .reason = reason && *reason ? reason : whole,
                                        .log = ra_json_get_string(node, "log")});
}

static bool is_something(const cJSON *node)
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
    if (!failures || !is_something(failures))
        return;
    if (!failures->child)
        read_failure(run, failures);
    g_autoptr(GPtrArray) sorted =
        cJSON_IsObject(failures) ? ra_json_sorted_members(failures) : NULL;
    guint index = 0;
    for (const cJSON *node = failures->child; node; node = node->next)
        read_failure(run, sorted ? sorted->pdata[index++] : node);
}

/* A list may have an entry for each request, empty where all went well. */
static bool holds_something(const cJSON *node)
{
    for (const cJSON *element = node->child; element; element = element->next)
        if (is_something(element))
            return true;
    return !node->child && is_something(node);
}

/* A number under "error" is an error of measurement, and one under "failed" counts test cases. */
static bool is_complaint(const cJSON *node)
{
    double unused = 0;
    return !ra_json_number(node, &unused) && !cJSON_IsArray(node) && is_something(node);
}

static bool is_bad_status(const cJSON *node)
{
    return cJSON_IsString(node) && ra_name_in(node->valuestring, RA_NAMES_FAILED_STATUS);
}

static bool is_false(const cJSON *node)
{
    bool truth = true;
    return ra_parsed_value_truth(node, &truth) && !truth;
}

static const struct {
    RaNameListId keys;
    bool (*tells_of_failure)(const cJSON *node);
} signs[] = {
    {RA_NAMES_ERROR_COUNT_KEY, holds_something},
    {RA_NAMES_ERROR_MESSAGE_KEY, is_complaint},
    {RA_NAMES_STATUS_KEY, is_bad_status},
    {RA_NAMES_SUCCESS_KEY, is_false},
};

void ra_failures_notice(RaRun *run, const char *measurement, const cJSON *member)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (!ra_name_in(member->string, signs[i].keys) || !signs[i].tells_of_failure(member))
            continue;
        g_autofree char *json = ra_json_canonical(member);
        g_autofree char *value = ra_text_shorten(json, 200);
        g_autofree char *reason = g_strdup_printf("%s is %s", member->string, value);
        ra_run_add_failure(run, (RaFailure){.measurement = measurement, .reason = reason});
    }
}
