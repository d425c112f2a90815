#include "formats/record/published.h"

#include "base/json/print.h"
#include "base/number.h"

#include <string.h>

static void add_new(cJSON *parent, const char *stem, const char *ending, double value)
{
    g_autofree char *key = g_strconcat(stem, ending, NULL);
    if (!ra_json_get(parent, key))
        ra_json_add_number(parent, key, value);
}

static void add_speed(cJSON *parent, const RaRun *run, const RaQuantity *quantity, const char *key)
{
    int length = (int)(strlen(quantity->base_name) - strlen("_tps"));
    g_autofree char *setting = g_strdup_printf("settings.%.*s_tokens", length, quantity->base_name);
    g_autofree char *stem = g_strndup(key, strlen(key) - strlen("_tps"));
    const RaField *field = ra_run_field(run, setting);
    double tokens = 0;
    if (field && ra_number_parse(field->value, &tokens)) {
        add_new(parent, stem, "_tokens", tokens);
        add_new(parent, stem, "_stddev", ra_quantity_within(quantity).sd);
    }
}

void ra_record_add_summary_fields(cJSON *record, const RaRun *run)
{
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        const char *key = strrchr(quantity->base_name, '.');
        key = key ? key + 1 : quantity->base_name;
        bool is_score = g_str_equal(key, "score") && quantity->total > 0;
        if (!is_score && !g_str_has_suffix(key, "_tps"))
            continue;
        cJSON *parent = cJSON_GetObjectItemCaseSensitive(record, "results");
        for (const char *const *part = quantity->key.path; part[1]; part++)
            parent = cJSON_GetObjectItemCaseSensitive(parent, *part);
        if (!ra_json_get(parent, key))
            continue;
        if (is_score) {
            add_new(parent, "passed", "", quantity->passed);
            add_new(parent, "total", "", quantity->total);
        } else {
            add_speed(parent, run, quantity, key);
        }
    }
}
