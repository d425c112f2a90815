#include "plan/measurements.h"

#include "base/json/members.h"
#include "plan/names.h"

enum { MAX_RETRIES = 20 };

static bool read_limits(const cJSON *section, RaMeasurement *measurement, GError **error)
{
    return ra_json_read_seconds(section, "timeout", &measurement->timeout, error) &&
           ra_json_read_count(section, "retries", 0, MAX_RETRIES, &measurement->retries, error);
}

static bool read_measurement(const RaPlan *plan, const cJSON *node, RaMeasurement *measurement,
                             GError **error)
{
    static const char *const keys[] = {"plugin",  "settings", "arms", "group", "repeat",
                                       "timeout", "retries",  "note", NULL};
    bool repeats = false;
    if (!ra_json_check_keys(node, keys, NULL, error) ||
        !ra_json_read_text(node, "plugin", &measurement->plugin, error) ||
        !ra_json_read_words(node, "arms", measurement->arms, error) ||
        !ra_json_read_bool(node, "group", &measurement->is_grouped, error) ||
        !ra_json_read_bool(node, "repeat", &repeats, error) ||
        !read_limits(node, measurement, error))
        return false;
    if (ra_json_get(node, "repeat"))
        measurement->repeat = repeats ? RA_REPEAT_ALWAYS : RA_REPEAT_NEVER;
    measurement->settings = ra_json_get(node, "settings");
    if (measurement->settings && !cJSON_IsObject(measurement->settings)) {
        ra_json_expected(measurement->settings, "an object", error);
        return ra_fail_at(error, "settings");
    }
    for (guint i = 0; i < measurement->arms->len; i++)
        if (!ra_plan_check_arm_exists(plan, measurement->arms->pdata[i], error))
            return ra_fail_at(error, "arms");
    if (!measurement->plugin)
        return ra_fail(error,
                       "\"plugin\" is missing. To list the plugins, run: reproaudit plugins");
    return ra_plan_check_name(measurement->plugin, error) || ra_fail_at(error, "plugin");
}

bool ra_plan_read_measurements(RaPlan *plan, GError **error)
{
    RaMeasurement defaults = {.timeout = 4 * 3600, .retries = 3};
    const cJSON *measurements = ra_json_get(plan->document, "measurements");
    if (!read_limits(plan->document, &defaults, error))
        return false;
    plan->retries = defaults.retries;
    if (!ra_plan_check_member_names(measurements, "an object of measurements by name", error))
        return ra_fail_at(error, "measurements");
    for (const cJSON *node = measurements->child; node; node = node->next) {
        RaMeasurement measurement = defaults;
        measurement.name = node->string;
        measurement.arms = g_ptr_array_new_with_free_func(g_free);
        bool ok = read_measurement(plan, node, &measurement, error);
        g_array_append_val(plan->measurements, measurement);
        if (!ok)
            return ra_fail_at(error, "measurements: %s", node->string);
    }
    return true;
}
