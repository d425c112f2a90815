/* Reads llama-bench output in JSON, JSON Lines, CSV and Markdown. Markdown rows are first converted
 * to the columns of the other three formats, so that a quantity has the same name in all four. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/value.h"
#include "readers/common/log.h"
#include "readers/common/measure.h"
#include "record/names/model_path.h"

#include <math.h>

static const RaMapping markdown_headings[] = {
    {"model", "model_type"},
    {"backend", "backends"},
    {"ngl", "n_gpu_layers"},
    {"threads", "n_threads"},
    {"sm", "split_mode"},
    {"nkvo", "no_kv_offload"},
    {"fa", "flash_attn"},
    {"mmap", "use_mmap"},
    {"dio", "use_direct_io"},
    {"lm", "load_mode"},
    {"embd", "embeddings"},
    {"nopo", "no_op_offload"},
    {"noh", "no_host"},
    {"dev", "devices"},
    {"ts", "tensor_split"},
    {"ot", "tensor_buft_overrides"},
    {"fitt", "fit_target"},
    {"fitc", "fit_min_ctx"},
    {0},
};

/* Any column that is neither here nor in `non_setting_columns` is a setting, including columns that
 * later builds add. */
static const RaMapping field_keys[] = {
    {"model_type", "model.model_type"},
    {"n_depth", "workload.n_depth"},
    {"cpu_info", "machine.cpu"},
    {"gpu_info", "machine.gpu"},
    {"backends", "software.backends"},
    {"build_commit", "software.build_commit"},
    {"build_number", "software.build_number"},
    {0},
};

static const char *const non_setting_columns[] = {
    "n_prompt",  "n_gen",          "test",       "test_time",      "t/s",        "avg_ns",
    "stddev_ns", "samples_ns",     "avg_ts",     "stddev_ts",      "samples_ts", "size",
    "params",    "model_filename", "model_size", "model_n_params", NULL,
};

/* Columns that distinguish models of the same type, in order of preference. */
static const char *const model_details[] = {"model_filename", "model_size", "size", NULL};

/* Markdown omits a setting that has its default value, and older builds omit settings that they
 * lack. flash_attn, use_mmap and n_gpu_layers are not listed, because their defaults have changed
 * between builds. */
static const struct {
    const char *name;
    const char *value;
} defaults[] = {
    {"workload.n_depth", "0"},
    {"settings.n_batch", "2048"},
    {"settings.n_ubatch", "512"},
    {"settings.type_k", "f16"},
    {"settings.type_v", "f16"},
    {"settings.cpu_mask", "0x0"},
    {"settings.cpu_strict", "0"},
    {"settings.poll", "50"},
    {"settings.n_cpu_moe", "0"},
    {"settings.split_mode", "layer"},
    {"settings.main_gpu", "0"},
    {"settings.no_kv_offload", "0"},
    {"settings.devices", "auto"},
    {"settings.tensor_split", "0"},
    {"settings.tensor_buft_overrides", "none"},
    {"settings.embeddings", "0"},
    {"settings.no_op_offload", "0"},
    {"settings.no_host", "0"},
    {"settings.fit_target", "0"},
    {"settings.fit_min_ctx", "0"},
};

static void set_column(cJSON *row, const char *name, const char *text)
{
    cJSON_DeleteItemFromObjectCaseSensitive(row, name);
    if (text)
        cJSON_AddStringToObject(row, name, text);
}

/* Splits a cell into the columns `names`, one for each group that `pattern` captures. */
static bool split_cell(cJSON *row, const char *cell, const char *pattern, const char *const *names,
                       GError **error)
{
    const char *text = ra_json_get_string(row, cell);
    g_autoptr(GMatchInfo) match = ra_log_match(text ? text : "", pattern);
    if (!text || !g_match_info_matches(match))
        return ra_fail(error, "%s: \"%s\" is not a value that llama-bench writes in this column",
                       cell, text ? text : "");
    for (int i = 0; names[i]; i++) {
        g_autofree char *part = ra_log_capture(match, i + 1);
        set_column(row, names[i], part ? part : "0");
    }
    return true;
}

static bool convert_markdown_row(cJSON *row, GError **error)
{
    for (const RaMapping *heading = markdown_headings; heading->name; heading++) {
        g_autoptr(cJSON) cell = cJSON_DetachItemFromObjectCaseSensitive(row, heading->name);
        if (cell)
            set_column(row, heading->key, cJSON_GetStringValue(cell));
    }
    /* A test is written like "pp512", "tg128", "pp512+tg128" or "tg128 @ d4096", and a speed like
     * "51.2 ± 0.3". */
    return split_cell(row, "test", "^(?=.)(?:pp ?([0-9]+))?\\+?(?:tg ?([0-9]+))?(?: @ d([0-9]+))?$",
                      RA_PATH("n_prompt", "n_gen", "n_depth"), error) &&
           split_cell(row, "t/s", "^" RA_LOG_NUMBER "(?:" RA_LOG_PLUS_MINUS RA_LOG_NUMBER ")?$",
                      RA_PATH("avg_ts", "stddev_ts"), error);
}

/* Sets each row's build. A "build:" line follows each Markdown table, and one file may have tables
 * from several builds. */
static void assign_builds(const char *text, cJSON *rows)
{
    /* Matches a "build:" line, or a row's test cell and the start of its speed (a number, inf or
     * nan). Rows are counted until a build line, which then applies to them all. */
    g_autoptr(GMatchInfo) line =
        ra_log_match(text, "^ {0,9}build: ([0-9a-z]{1,40}) \\(([0-9]{1,9})\\)|"
                           "\\| {0,40}(?:pp|tg) ?[0-9][^|\n]{0,60}\\| {0,40}[-0-9in]");
    cJSON *row = rows->child;
    for (guint rows_without_build = 0; g_match_info_matches(line); g_match_info_next(line, NULL)) {
        g_autofree char *commit = ra_log_capture(line, 1);
        g_autofree char *number = ra_log_capture(line, 2);
        rows_without_build += !commit;
        for (; commit && rows_without_build > 0 && row; rows_without_build--, row = row->next) {
            set_column(row, "build_commit", commit);
            set_column(row, "build_number", number);
        }
    }
}

static void strip_model_directory(cJSON *row)
{
    const char *text = ra_json_get_string(row, "model_filename");
    if (!text)
        return;
    g_auto(RaModelPath) path = ra_model_path_split(text);
    set_column(row, "model_filename", path.name);
}

static const char *model_type(const cJSON *row)
{
    const char *type = ra_json_get_string(row, "model_type");
    return type ? type : "";
}

/* Rows are named by model type, the only model column that all four formats have. If several model
 * files share a type, their rows are also named by one of `model_details`. */
typedef struct {
    GHashTable *first_rows; /* model type to the first row of that type */
    GHashTable *details;    /* model type to the chosen entry of `model_details` */
} ModelIndex;

static bool same_detail(const cJSON *left, const cJSON *right)
{
    double a = 0;
    double b = 0;
    if (ra_json_number(left, &a) && ra_json_number(right, &b))
        return a == b;
    return left == right || cJSON_Compare(left, right, true);
}

/* If `row` differs from the first row of its type, records the best column to tell them apart. */
static void choose_model_detail(const ModelIndex *models, const cJSON *row)
{
    const char *type = model_type(row);
    const cJSON *first = g_hash_table_lookup(models->first_rows, type);
    if (!first) {
        g_hash_table_insert(models->first_rows, (char *)type, (cJSON *)row);
        return;
    }
    const char *const *chosen = g_hash_table_lookup(models->details, type);
    for (const char *const *detail = model_details; *detail && detail != chosen; detail++) {
        const cJSON *left = ra_json_get(first, *detail);
        const cJSON *right = ra_json_get(row, *detail);
        if (!same_detail(left, right)) {
            g_hash_table_insert(models->details, (char *)type, (void *)detail);
            return;
        }
    }
}

static void set_model_fields(const ModelIndex *models, const cJSON *row, RaFieldMap *fields,
                             RaRun *run)
{
    const char *type = model_type(row);
    const char *const *distinguishing_column = g_hash_table_lookup(models->details, type);
    if (distinguishing_column) {
        ra_field_map_set(fields, "model.", *distinguishing_column,
                         ra_json_get(row, *distinguishing_column));
        return;
    }
    g_autofree char *prefix = g_hash_table_size(models->first_rows) > 1
                                  ? g_strconcat("model.", type, ".", NULL)
                                  : g_strdup("model.");
    g_autoptr(RaFieldMap) context = ra_field_map_new(run);
    for (const char *const *detail = model_details; *detail; detail++)
        ra_field_map_set(context, prefix, *detail, ra_json_get(row, *detail));
    ra_field_map_to_context(context);
}

static const RaRow *row_for_settings(const ModelIndex *models, const cJSON *row, RaRun *run)
{
    g_autoptr(RaFieldMap) fields = ra_field_map_new(run);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        ra_field_map_set_text(fields, "", defaults[i].name, defaults[i].value);
    for (const cJSON *cell = row->child; cell; cell = cell->next) {
        const RaMapping *column = ra_mapping_find(field_keys, cell->string);
        bool is_on = false; /* builds and formats write a switch as either true or 1 */
        if (column)
            ra_field_map_set(fields, "", column->key, cell);
        else if (g_strv_contains(non_setting_columns, cell->string) ||
                 ra_context_role(cell->string) == RA_ROLE_INCIDENTAL)
            continue;
        else if (ra_parsed_value_boolean(cell, &is_on))
            ra_field_map_set_text(fields, "settings.", cell->string, is_on ? "1" : "0");
        else
            ra_field_map_set(fields, "settings.", cell->string, cell);
    }
    set_model_fields(models, row, fields, run);
    return ra_field_map_to_row(fields, "llama-bench");
}

static char *test_name(double prompt, double generated)
{
    if (prompt > 0 && generated > 0)
        return g_strdup_printf("pp%.0f+tg%.0f_tps", prompt, generated);
    return g_strdup_printf("%s%.0f_tps", prompt > 0 ? "pp" : "tg", prompt + generated);
}

static bool read_number(const cJSON *row, const char *name, double *value, GError **error)
{
    const cJSON *cell = ra_json_get(row, name);
    if (ra_json_number(cell, value))
        return true;
    ra_json_expected(cell, "a number", error);
    return ra_fail_at(error, "%s", name);
}

static bool read_row(const ModelIndex *models, const cJSON *row, RaRun *run, GError **error)
{
    double prompt = 0;
    double generated = 0;
    double speed = 0;
    if (!read_number(row, "n_prompt", &prompt, error) ||
        !read_number(row, "n_gen", &generated, error) || !read_number(row, "avg_ts", &speed, error))
        return false;
    g_autofree char *test = test_name(prompt, generated);
    const RaQuantityInfo info = {.kind = RA_KIND_THROUGHPUT, .unit = "tokens/s"};
    RaQuantity *quantity =
        ra_measure_quantity(run, row_for_settings(models, row, run), RA_PATH(test), info, error);
    if (!quantity)
        return false;

    g_autoptr(GArray) samples = ra_samples_from_json(ra_json_get(row, "samples_ts"));
    RaLaunch *launch = ra_measure_add_launch(quantity, speed, samples);
    /* llama-bench prints a deviation of 0 for a single repetition, so treat 0 as unknown. */
    double sd = ra_json_get_number(row, "stddev_ts");
    if (!launch->samples && isfinite(sd) && sd > 0)
        launch->within.sd = sd;
    if (speed <= 0)
        ra_measure_add_failure(run, test, "no tokens were processed");
    ra_measure_set_start(run, ra_json_get_string(row, "test_time"));
    return true;
}

/* Markdown rounds the size, as in "2.32 GiB" or "463.20 MiB". The other formats give bytes. */
static double size_in_gib(const cJSON *row)
{
    const double mib_per_gib = 1024;
    const char *text = ra_json_get_string(row, "size");
    g_autofree char *number = text ? ra_log_find(text, "^" RA_LOG_NUMBER " ?[MG]iB$") : NULL;
    double size = NAN;
    if (number && ra_number_parse(number, &size))
        return g_str_has_suffix(text, "MiB") ? size / mib_per_gib : size;
    ra_json_number(ra_json_get(row, "model_size"), &size);
    return size / (1 << 20) / mib_per_gib;
}

/* The size does not depend on the settings, so its row has only the model. */
static bool read_size(const ModelIndex *models, const cJSON *row, RaRun *run, GError **error)
{
    double size = size_in_gib(row);
    if (!(size > 0))
        return true;
    g_autoptr(RaFieldMap) fields = ra_field_map_new(run);
    ra_field_map_set(fields, "model.", "model_type", ra_json_get(row, "model_type"));
    set_model_fields(models, row, fields, run);
    RaQuantity *quantity = ra_measure_quantity(
        run, ra_field_map_to_row(fields, "llama-bench models"), RA_PATH("size_gib"),
        (RaQuantityInfo){.kind = RA_KIND_SIZE, .unit = "GiB"}, error);
    if (quantity)
        ra_quantity_set_value(quantity, size);
    return quantity != NULL;
}

static bool read_table(RaSource *source, RaRun *run, GError **error)
{
    g_autoptr(cJSON) rows = ra_collect_records(source, error);
    if (!rows)
        return false;
    if (ra_source_syntax(source) == RA_SYNTAX_MARKDOWN)
        assign_builds(ra_source_text(source), rows);

    g_autoptr(GHashTable) first_rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) details = g_hash_table_new(g_str_hash, g_str_equal);
    const ModelIndex models = {first_rows, details};
    guint number = 1;
    for (cJSON *row = rows->child; row; row = row->next, number++) {
        if (!ra_json_get(row, "n_prompt") && !convert_markdown_row(row, error))
            return ra_fail_at(error, "row %u", number);
        if (!*model_type(row) && *model_type(rows->child))
            return ra_fail(
                error, "row %u: the model column is empty. If this is a row of totals, remove it",
                number);
        strip_model_directory(row);
        choose_model_detail(&models, row);
    }
    number = 1;
    for (const cJSON *row = rows->child; row; row = row->next, number++)
        if (!read_row(&models, row, run, error) ||
            (ra_source_options(source)->is_for_ranking && !read_size(&models, row, run, error)))
            return ra_fail_at(error, "row %u", number);
    return true;
}

static bool recognises(const RaSource *source)
{
    return ra_source_has_columns(source, RA_PATH("n_prompt", "n_gen", "avg_ts")) ||
           ra_source_has_columns(source, RA_PATH("model", "test", "t/s"));
}

const RaFormat ra_format_llama_bench = {"llama-bench", recognises, read_table};
