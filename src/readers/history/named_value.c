#include "readers/history/named_value.h"

#include "formats/fields.h"
#include "formats/value.h"

#include <math.h>

static void add_repeat(RaQuantity *quantity, double value)
{
    if (quantity->recorded)
        ra_quantity_add_launch(quantity, 0, &(double){quantity->value}, 1);
    quantity->recorded = false;
    ra_quantity_add_launch(quantity, ra_quantity_next_round(quantity), &value, 1);
}

bool ra_add_named_value(RaRun *run, const RaRow *row, const cJSON *object, RaBetter better,
                        GError **error)
{
    const cJSON *name = ra_json_get(object, "name");
    const cJSON *value = ra_json_get(object, "value");
    if (!cJSON_IsString(name) && !cJSON_IsNumber(name))
        return ra_fail(error, "the result has no name");
    const char *text = ra_field_from_json(run, "name", name).value;
    RaParsedValue parsed = {.value = NAN};
    if (value && !ra_parsed_value_read_member("value", value, &parsed)) {
        ra_json_expected(value, "a number", error);
        return ra_fail_at(error, "%s", text);
    }
    RaQuantity *quantity = ra_run_quantity(run, row, (const char *[]){text, NULL}, error);
    if (!quantity)
        return false;
    const char *unit = *parsed.unit ? parsed.unit : ra_json_get_string(object, "unit");
    const RaQuantityInfo info = {.unit = ra_run_intern(run, unit && *unit ? unit : NULL),
                                 .better = better,
                                 .better_source = better ? RA_FROM_FILE : RA_FROM_NOWHERE};
    if (!quantity->recorded && !quantity->launches) {
        quantity->info = info;
        ra_quantity_set_value(quantity, parsed.value);
        return true;
    }
    if (quantity->info.unit != info.unit || quantity->info.better != info.better)
        return ra_fail(error, "%s is given twice in one run, with different units or directions",
                       text);
    add_repeat(quantity, parsed.value);
    return true;
}

bool ra_finish_runs(const GPtrArray *runs, GError **error)
{
    for (guint i = 0; i < runs->len; i++)
        if (!ra_run_finish(runs->pdata[i], error))
            return false;
    return true;
}
