/* Reads hyperfine's --export-json, --export-csv and --export-markdown files. */
#include "base/number.h"
#include "formats/format.h"
#include "readers/common/log.h"
#include "readers/common/measure.h"
#include "readers/common/totals.h"

#include <float.h>
#include <string.h>

/* In Markdown, the heading of the mean column states the unit. */
typedef struct {
    const char *name;
    double per_second;
} MeanColumn;

static const MeanColumn markdown_means[] = {
    {"mean_[s]", 1}, {"mean_[ms]", 1e3}, {"mean_[µs]", 1e6}, {"mean_[μs]", 1e6}};

static const MeanColumn *markdown_mean(const cJSON *result)
{
    for (size_t i = 0; i < G_N_ELEMENTS(markdown_means); i++)
        if (ra_json_get(result, markdown_means[i].name))
            return &markdown_means[i];
    return NULL;
}

static double mean_seconds(const cJSON *result)
{
    const MeanColumn *column = markdown_mean(result);
    const char *cell = column ? ra_json_get_string(result, column->name) : NULL;
    if (!cell)
        return ra_json_get_number(result, "mean");
    /* The cell is a mean, with or without an sd: "12.3 ± 0.4". */
    g_autoptr(GMatchInfo) match =
        ra_log_match(cell, "^" RA_LOG_NUMBER "(?:" RA_LOG_PLUS_MINUS RA_LOG_NUMBER ")?$");
    return ra_number_round(ra_log_capture_number(match, 1) / column->per_second, DBL_DIG);
}

/* Parameters are part of the row, since one that only --prepare uses is not in the command. */
static const RaRow *row_for_command(const cJSON *result, RaRun *run)
{
    g_autoptr(RaFieldMap) fields = ra_field_map_new(run);
    ra_field_map_set(fields, "workload.", "command", ra_json_get(result, "command"));
    const cJSON *parameters = ra_json_get(result, "parameters");
    for (const cJSON *node = cJSON_IsObject(parameters) ? parameters->child : NULL; node;
         node = node->next)
        ra_field_map_set(fields, "settings.", node->string, node);
    const char csv_prefix[] = "parameter_";
    for (const cJSON *node = result->child; node; node = node->next)
        if (g_str_has_prefix(node->string, csv_prefix))
            ra_field_map_set(fields, "settings.", node->string + strlen(csv_prefix), node);
    return ra_field_map_to_row(fields, "hyperfine");
}

/* Returns how many launches failed. One that a signal killed has the exit code null. */
static guint read_exit_codes(const GArray *codes, const char *command, RaRun *run)
{
    guint failed = 0;
    for (guint i = 0; i < codes->len; i++)
        failed += g_array_index(codes, double, i) != 0;
    if (failed > 0)
        ra_measure_add_failed_share(run, command, failed, codes->len,
                                    "%u of %u launches did not exit with 0", failed, codes->len);
    return failed;
}

static bool read_result(const cJSON *result, void *run, GError **error)
{
    const char *command = ra_json_get_string(result, "command");
    if (!command || !*command)
        return ra_fail(error, "a result needs a \"command\"");
    const RaQuantityInfo info = {.kind = RA_KIND_LATENCY, .unit = "s"};
    RaQuantity *time =
        ra_measure_quantity(run, row_for_command(result, run), RA_PATH("wall_time_s"), info, error);
    if (!time)
        return false;
    g_autoptr(GArray) codes = ra_samples_from_json(ra_json_get(result, "exit_codes"));
    guint failed = read_exit_codes(codes, command, run);

    double mean = mean_seconds(result);
    g_autoptr(GArray) times = ra_samples_from_json(ra_json_get(result, "times"));
    if (!ra_samples_match_mean(mean, times)) {
        ra_measure_add_launch(time, mean, NULL);
        return true;
    }
    bool is_first = ra_quantity_launch_count(time) == 0;
    /* A launch that crashes early would improve the mean of those that finished. */
    bool skips_failed = failed > 0 && failed < codes->len && codes->len == times->len;
    for (guint i = 0; i < times->len; i++)
        if (!skips_failed || g_array_index(codes, double, i) == 0)
            ra_measure_add_launch(time, g_array_index(times, double, i), NULL);
    if (is_first && !skips_failed)
        ra_quantity_set_value(time, mean);
    return true;
}

static const cJSON *json_results(const RaSource *source)
{
    const cJSON *results = ra_json_get(ra_source_document(source), "results");
    return ra_json_first(results);
}

static bool read_csv(RaSource *source, RaRun *run, GError **error)
{
    g_autoptr(cJSON) rows = ra_collect_records(source, error);
    if (!rows)
        return false;
    ra_remove_total_rows(run, rows, (RaTotalsColumns){"command", "mean", "system"});
    guint number = 1;
    for (const cJSON *row = rows->child; row; row = row->next, number++)
        if (!read_result(row, run, error))
            return ra_fail_at(error, "row %u", number);
    return true;
}

static bool read_export(RaSource *source, RaRun *run, GError **error)
{
    if (ra_source_syntax(source) == RA_SYNTAX_CSV)
        return read_csv(source, run, error);
    const cJSON *result = json_results(source);
    if (!result)
        return ra_source_each(source, read_result, run, error);
    for (guint index = 0; result; result = result->next, index++)
        if (!read_result(result, run, error))
            return ra_fail_at(error, "results[%u]", index);
    return true;
}

static bool recognises(const RaSource *source)
{
    const cJSON *first = json_results(source) ? json_results(source) : ra_source_first(source);
    return ra_has_members(first, RA_PATH("command", "mean", "times")) ||
           ra_has_members(first, RA_PATH("command", "mean", "user", "system")) ||
           ra_source_has_columns(source, RA_PATH("command", "mean", "user", "system")) ||
           (ra_has_members(first, RA_PATH("command", "relative")) && markdown_mean(first));
}

const RaFormat ra_format_hyperfine = {"hyperfine", recognises, read_export};
