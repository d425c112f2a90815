#include "readers/speed/serving.h"

#include "base/number.h"
#include "readers/common/measure.h"

#include <math.h>

typedef struct {
    const char *globs;
    RaQuantityInfo info;
} Figure;

static const Figure figures[] = {
    {"output_throughput", {.kind = RA_KIND_THROUGHPUT, .unit = "tokens/s"}},
    {"request_throughput request_goodput request_goodput:",
     {.kind = RA_KIND_THROUGHPUT, .unit = "requests/s"}},
    {"mean_*_ms median_*_ms p?*_*_ms", {.kind = RA_KIND_LATENCY, .unit = "ms"}},
    {"total_output_tokens", {.kind = RA_KIND_COUNT, .expected = RA_CLASS_NOISY, .unit = "tokens"}},
};

/* Results that follow from the ones above, are the extreme of one moment, or describe the spread
 * over requests, which says nothing about reruns. */
static const char left_out[] =
    "duration completed failed total_* *_throughput std_* max_*_ms max_output_tokens_per_s "
    "max_concurrent_requests concurrency accept_length rtfx spec_decode_* run_number";

static const RaMapping common_columns[] = {
    {"backend", "software.backend"},
    {"dataset_name", "workload.dataset_name"},
    {"num_prompts", "workload.num_prompts"},
    {"request_rate", "workload.request_rate"},
    {"max_concurrency", "workload.max_concurrency"},
    {0},
};

static const Figure *find_figure(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (ra_lookup_globs(figures[i].globs, name))
            return &figures[i];
    return NULL;
}

/* Users add settings of their own, and each release adds results. Nobody types ten digits. */
static bool is_setting(const cJSON *node)
{
    double value = 0;
    bool was_measured = ra_json_number(node, &value) && ra_number_digits(value) >= 10;
    return !was_measured && !cJSON_IsArray(node) && !cJSON_IsObject(node) &&
           !find_figure(node->string) && !ra_lookup_globs(left_out, node->string) &&
           ra_context_role(node->string) != RA_ROLE_INCIDENTAL;
}

void ra_serving_identify(const cJSON *record, const RaMapping *columns, RaCells *cells)
{
    ra_cells_map(cells, "", common_columns, record);
    ra_cells_map(cells, "", columns, record);
    /* Null means no limit, which is a workload like any other. */
    if (cJSON_IsNull(ra_json_get(record, "max_concurrency")))
        ra_cells_set_text(cells, "workload.", "max_concurrency", "inf");
    /* By default the tokenizer is the model's path over again. */
    const cJSON *tokenizer = ra_json_get(record, "tokenizer_id");
    bool is_default = cJSON_Compare(tokenizer, ra_json_get(record, "model_id"), true);
    for (const cJSON *node = record->child; node; node = node->next)
        if (!(node == tokenizer && is_default) && !ra_mapping_find(common_columns, node->string) &&
            !ra_mapping_find(columns, node->string) && is_setting(node))
            ra_cells_set(cells, "settings.", node->string, node);
}

double ra_serving_failed_requests(const cJSON *record)
{
    double messages = 0;
    const cJSON *errors = ra_json_get(record, "errors");
    for (const cJSON *node = errors ? errors->child : NULL; node; node = node->next)
        messages += cJSON_IsString(node) && *node->valuestring;
    double lacking =
        ra_json_get_number(record, "num_prompts") - ra_json_get_number(record, "completed");
    return fmax(fmax(messages, lacking), ra_json_get_number(record, "failed"));
}

static void read_failure(const cJSON *record, RaRun *run)
{
    double rate = ra_json_get_number(record, "request_rate");
    g_autofree char *measurement = isnan(rate) ? NULL : g_strdup_printf("request rate %g", rate);
    double failed = ra_serving_failed_requests(record);
    if (failed > 0)
        ra_measure_failed(run, measurement, "%g %s failed", failed,
                          failed == 1 ? "request" : "requests");
    else if (ra_json_get_number(record, "completed") == 0 ||
             ra_json_get_number(record, "mean_ttft_ms") == 0 ||
             ra_json_get_number(record, "output_throughput") == 0)
        ra_measure_failed(run, measurement, "no request produced a token");
}

/* Not every setting is recorded. Launches that generated very different amounts had another. */
static bool check_is_repeat(const cJSON *record, const RaRow *row, const RaRun *run, GError **error)
{
    const RaQuantity *earlier = ra_run_find(run, row, "total_output_tokens");
    if (!earlier || ra_quantity_launch_count(earlier) == 0 || run->failures->len > 0)
        return true;
    double before = ra_quantity_launch(earlier, 0)->value;
    double now = ra_json_get_number(record, "total_output_tokens");
    if (!(fmax(before, now) > 1.2 * fmin(before, now)))
        return true;
    return ra_fail(error,
                   "two launches record the same settings, but generated %g and %g tokens. Save "
                   "each in a file of its own, or add the setting that differs to the records",
                   before, now);
}

bool ra_serving_read(const cJSON *record, const RaRow *row, RaRun *run, GError **error)
{
    read_failure(record, run);
    if (!check_is_repeat(record, row, run, error))
        return false;
    g_autoptr(GPtrArray) members = ra_json_sorted_members(record);
    for (guint i = 0; i < members->len; i++) {
        const cJSON *node = members->pdata[i];
        const Figure *figure = find_figure(node->string);
        /* Goodput is null unless it was asked for, and some releases end its key with a colon. */
        bool is_goodput = g_str_has_prefix(node->string, "request_goodput");
        if (!figure || (is_goodput && cJSON_IsNull(node)))
            continue;
        const char *name = is_goodput ? "request_goodput" : node->string;
        RaQuantity *quantity = ra_measure(run, row, RA_PATH(name), figure->info, error);
        if (!quantity)
            return false;
        double value = NAN;
        ra_json_number(node, &value);
        ra_measure_launch(quantity, value, NULL);
    }
    return true;
}
