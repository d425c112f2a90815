/* Reads Google Benchmark's JSON and CSV. A benchmark's repetitions run in one process, so they
 * count as the samples of one launch. */
#include "formats/format.h"
#include "formats/value.h"
#include "readers/common/field_map.h"
#include "readers/common/measure.h"
#include "readers/common/totals.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *column;
    const char *name;
} clocks[] = {{"real_time", "real_time_ns"}, {"cpu_time", "cpu_time_ns"}};

static const struct {
    const char *name;
    double nanoseconds;
} units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};

/* Context members that are neither mapped nor ignored were added by the user, and become
 * settings. */
static const RaMapping context_columns[] = {
    {"host_name", "machine.host"},
    {"num_cpus", "machine.num_cpus"},
    {"library_version", "software.library_version"},
    {"library_build_type", "software.library_build_type"},
    {0},
};
static const char ignored_context[] = "date caches load_avg mhz_per_cpu json_schema_version";

/* The entries that share a name. */
typedef struct {
    char *name;
    GPtrArray *repetitions;
    const cJSON *mean;
    const cJSON *stddev;
} Benchmark;

static void free_benchmark(void *pointer)
{
    Benchmark *benchmark = pointer;
    g_free(benchmark->name);
    g_ptr_array_unref(benchmark->repetitions);
    g_free(benchmark);
}

typedef struct {
    GPtrArray *in_order;
    GHashTable *by_name;
    GHashTable *entry_names;
    GHashTable *failed; /* names whose error is recorded, since every repetition repeats it */
} Benchmarks;

static Benchmark *find_or_add_benchmark(const Benchmarks *benchmarks, const char *name)
{
    Benchmark *benchmark = g_hash_table_lookup(benchmarks->by_name, name);
    if (benchmark)
        return benchmark;
    benchmark = g_new(Benchmark, 1);
    *benchmark = (Benchmark){.name = g_strdup(name), .repetitions = g_ptr_array_new()};
    g_hash_table_insert(benchmarks->by_name, benchmark->name, benchmark);
    g_ptr_array_add(benchmarks->in_order, benchmark);
    return benchmark;
}

/* Older files and CSV mark an aggregate only by a name suffix, which a real benchmark can have too.
 * For those, require both a _mean and a _stddev entry with the same stem. */
static bool is_aggregate(const Benchmarks *benchmarks, const cJSON *entry, const char *stem)
{
    const char *type = ra_json_get_string(entry, "run_type");
    if (type)
        return g_str_equal(type, "aggregate");
    g_autofree char *mean = g_strconcat(stem, "_mean", NULL);
    g_autofree char *stddev = g_strconcat(stem, "_stddev", NULL);
    return g_hash_table_contains(benchmarks->entry_names, mean) &&
           g_hash_table_contains(benchmarks->entry_names, stddev);
}

static bool is_set(const cJSON *entry, const char *flag)
{
    bool value = false;
    return ra_parsed_value_boolean(ra_json_get(entry, flag), &value) && value;
}

/* Returns NaN for an unknown unit. The oldest files state no unit and use nanoseconds. */
static double unit_in_nanoseconds(const cJSON *entry)
{
    const char *stated = ra_json_get_string(entry, "time_unit");
    g_autofree char *unit = g_strstrip(g_ascii_strdown(stated ? stated : "ns", -1));
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(units[i].name, unit))
            return units[i].nanoseconds;
    return NAN;
}

static bool group_entry(const Benchmarks *benchmarks, const cJSON *entry, RaRun *run,
                        GError **error)
{
    const char *name = ra_json_get_string(entry, "name");
    if (is_set(entry, "error_occurred")) {
        const char *message = ra_json_get_string(entry, "error_message");
        if (g_hash_table_add(benchmarks->failed, (char *)name))
            ra_measure_add_failure(run, name, "the benchmark reports \"%s\"",
                                   message ? message : "error");
        return true;
    }
    /* In CSV, a skipped benchmark has error_occurred set to false and no time. */
    bool is_skipped = is_set(entry, "skipped") ||
                      (ra_json_get(entry, "error_occurred") && !ra_json_get(entry, "real_time"));
    if (is_skipped || ra_matches_any_glob("*_BigO *_RMS", name))
        return true;
    if (isnan(unit_in_nanoseconds(entry))) {
        ra_json_expected(ra_json_get(entry, "time_unit"), "ns, us, ms or s", error);
        return ra_fail_at(error, "time_unit");
    }
    const char *suffix = strrchr(name, '_');
    g_autofree char *stem = suffix ? g_strndup(name, suffix - name) : NULL;
    if (!stem || !is_aggregate(benchmarks, entry, stem))
        g_ptr_array_add(find_or_add_benchmark(benchmarks, name)->repetitions, (cJSON *)entry);
    else if (g_str_equal(suffix, "_mean"))
        find_or_add_benchmark(benchmarks, stem)->mean = entry;
    else if (g_str_equal(suffix, "_stddev"))
        find_or_add_benchmark(benchmarks, stem)->stddev = entry;
    return true;
}

static double nanoseconds(const cJSON *entry, const char *column)
{
    return ra_json_get_number(entry, column) * unit_in_nanoseconds(entry);
}

static void read_clock(const Benchmark *benchmark, const char *column, RaQuantity *quantity)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < benchmark->repetitions->len; i++) {
        double sample = nanoseconds(benchmark->repetitions->pdata[i], column);
        g_array_append_val(samples, sample);
    }
    if (samples->len > 0) {
        RaWithin unused;
        const double *values = &g_array_index(samples, double, 0);
        ra_measure_add_launch(quantity, ra_samples_mean(values, samples->len, &unused), samples);
        return;
    }
    /* With --benchmark_report_aggregates_only, the file has only the aggregates. */
    RaLaunch *launch = ra_measure_add_launch(quantity, nanoseconds(benchmark->mean, column), NULL);
    double sd = nanoseconds(benchmark->stddev, column);
    double count = ra_json_get_number(benchmark->mean, "repetitions");
    if (isfinite(sd) && sd >= 0)
        launch->within = (RaWithin){sd, count > 1 && count < G_MAXINT ? (guint)count : 0};
}

static bool read_entries(const cJSON *entries, RaRun *run, GError **error)
{
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(free_benchmark);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) entry_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    const Benchmarks benchmarks = {in_order, by_name, entry_names, failed};
    guint index = 0;
    for (const cJSON *entry = entries->child; entry; entry = entry->next, index++) {
        const char *name = ra_json_get_string(entry, "name");
        if (!name)
            return ra_fail(error, "benchmarks[%u]: a benchmark needs a \"name\"", index);
        g_hash_table_add(entry_names, (char *)name);
    }
    for (const cJSON *entry = entries->child; entry; entry = entry->next)
        if (!group_entry(&benchmarks, entry, run, error))
            return ra_fail_at(error, "%s", ra_json_get_string(entry, "name"));

    const RaQuantityInfo info = {.kind = RA_KIND_LATENCY, .unit = "ns"};
    for (guint i = 0; i < in_order->len; i++) {
        const Benchmark *benchmark = in_order->pdata[i];
        for (size_t j = 0; j < G_N_ELEMENTS(clocks); j++) {
            RaQuantity *quantity = ra_measure_quantity(
                run, NULL, RA_PATH(benchmark->name, clocks[j].name), info, error);
            if (!quantity)
                return false;
            read_clock(benchmark, clocks[j].column, quantity);
        }
    }
    return true;
}

/* The file does not name the processor, but cache sizes distinguish most processors. */
static char *describe_caches(const cJSON *caches)
{
    GString *text = g_string_new(NULL);
    for (const cJSON *cache = caches ? caches->child : NULL; cache; cache = cache->next)
        g_string_append_printf(text, "%sL%g %g KiB", text->len > 0 ? ", " : "",
                               ra_json_get_number(cache, "level"),
                               ra_json_get_number(cache, "size") / 1024);
    return g_string_free(text, FALSE);
}

static void read_context(const cJSON *context, RaRun *run)
{
    g_autoptr(RaFieldMap) fields = ra_field_map_new(run);
    ra_field_map_set_from_record(fields, "", context_columns, context);
    for (const cJSON *node = context->child; node; node = node->next)
        if (!node->child && !ra_mapping_find(context_columns, node->string) &&
            !ra_matches_any_glob(ignored_context, node->string))
            ra_field_map_set(fields, "settings.", node->string, node);
    g_autofree char *caches = describe_caches(ra_json_get(context, "caches"));
    ra_field_map_set_text(fields, "machine.", "cpu_caches", caches);
    ra_field_map_to_context(fields);
    ra_measure_set_start(run, ra_json_get_string(context, "date"));
}

static const cJSON *json_entries(const RaSource *source)
{
    const cJSON *entries = ra_json_get(ra_source_document(source), "benchmarks");
    return cJSON_IsArray(entries) ? entries : NULL;
}

static bool read_report(RaSource *source, RaRun *run, GError **error)
{
    const cJSON *context = ra_json_get(ra_source_document(source), "context");
    if (cJSON_IsObject(context))
        read_context(context, run);
    if (json_entries(source))
        return read_entries(json_entries(source), run, error);
    g_autoptr(cJSON) rows = ra_collect_records(source, error);
    if (rows && ra_source_syntax(source) == RA_SYNTAX_CSV)
        ra_remove_total_rows(run, rows, (RaTotalsColumns){"name", "real_time", "time_unit"});
    return rows && read_entries(rows, run, error);
}

static bool recognises(const RaSource *source)
{
    const cJSON *entries = json_entries(source);
    const cJSON *first = entries ? entries->child : ra_source_first(source);
    return (entries && ra_lookup(ra_source_document(source), "context.num_cpus")) ||
           ra_has_members(first, RA_PATH("name", "real_time", "cpu_time", "time_unit")) ||
           ra_source_has_columns(source, RA_PATH("name", "real_time", "cpu_time", "time_unit")) ||
           ra_has_members(first, RA_PATH("name", "error_occurred", "error_message"));
}

const RaFormat ra_format_google_benchmark = {"Google Benchmark", recognises, read_report};
