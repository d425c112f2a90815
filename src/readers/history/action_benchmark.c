/* The history that github-action-benchmark keeps: {"entries": {SUITE: [ENTRY, ...]}}. The people in
 * an entry's commit are not kept. */
#include "readers/history/tables.h"

#include "base/instant.h"
#include "base/text.h"
#include "readers/history/named_value.h"

#include <string.h>

#define SCRIPT_START "window.BENCHMARK_DATA"

enum { SHORT_COMMIT = 7 };

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\n");
}

bool ra_is_action_benchmark(const RaSource *source)
{
    const cJSON *document = ra_source_document(source);
    return g_str_has_prefix(skip_spaces(ra_source_text(source)), SCRIPT_START) ||
           (cJSON_IsObject(ra_json_get(document, "entries")) &&
            ra_json_get(document, "lastUpdate"));
}

/* The action takes all of JMH's modes as times, so there the unit is left to decide. */
static RaBetter direction_of_tool(const char *tool)
{
    static const char *const higher[] = {"benchmarkjs", "pytest", "customBiggerIsBetter", NULL};
    static const char *const lower[] = {
        "cargo",  "go",    "benchmarkluau",   "googlecpp",
        "catch2", "julia", "benchmarkdotnet", "customSmallerIsBetter",
        NULL};
    return !tool                             ? RA_BETTER_UNKNOWN
           : ra_text_find(higher, tool) >= 0 ? RA_BETTER_HIGHER
           : ra_text_find(lower, tool) >= 0  ? RA_BETTER_LOWER
                                             : RA_BETTER_UNKNOWN;
}

static void set_field(RaRun *run, const char *key, const char *value)
{
    if (value && *value)
        ra_run_set_field(run, (RaField){.key = key, .value = value});
}

static bool read_bench(RaRun *run, const cJSON *bench, RaBetter better, GError **error)
{
    if (!ra_add_named_value(run, NULL, bench, better, error))
        return false;
    const char *name = ra_json_get_string(bench, "name");
    for (const char *const *key = (const char *[]){"range", "extra", NULL}; name && *key; key++) {
        g_autofree char *field = g_strjoin(".", "details", *key, name, NULL);
        set_field(run, field, ra_json_get_string(bench, *key));
    }
    return true;
}

static bool read_entry(RaRun *run, const char *suite, const cJSON *entry, GError **error)
{
    const cJSON *commit = ra_json_get(entry, "commit");
    const cJSON *benches = ra_json_get(entry, "benches");
    const char *hash = ra_json_get_string(commit, "id");
    double seconds = ra_json_get_number(entry, "date") / 1000;
    const double year_9999 = 253370764800;
    if (!hash || !*hash || !(seconds >= 0 && seconds < year_9999) || !cJSON_IsArray(benches))
        return ra_fail(error, "expected a commit with an id, a date in milliseconds, and benches");
    g_autofree char *id = g_utf8_substring(hash, 0, MIN(SHORT_COMMIT, g_utf8_strlen(hash, -1)));
    run->id = ra_run_intern(run, id);
    run->started_at = ra_run_intern(run, ra_date_text((gint64)seconds).text);
    set_field(run, "software.commit", hash);
    set_field(run, "workload.suite", suite);
    set_field(run, "details.commit_url", ra_json_get_string(commit, "url"));
    RaBetter better = direction_of_tool(ra_json_get_string(entry, "tool"));
    for (const cJSON *bench = benches->child; bench; bench = bench->next)
        if (!read_bench(run, bench, better, error))
            return false;
    return true;
}

static bool read_suites(const cJSON *suites, GPtrArray *runs, GError **error)
{
    if (!cJSON_IsObject(suites))
        return ra_json_expected(suites, "an object", error);
    for (const cJSON *suite = suites->child; suite; suite = suite->next) {
        if (!cJSON_IsArray(suite)) {
            ra_json_expected(suite, "a list", error);
            return ra_fail_at(error, "%s", suite->string);
        }
        guint index = 0;
        for (const cJSON *entry = suite->child; entry; entry = entry->next, index++) {
            RaRun *run = ra_run_new();
            g_ptr_array_add(runs, run);
            if (!read_entry(run, suite->string, entry, error))
                return ra_fail_at(error, "%s[%u]", suite->string, index);
        }
    }
    return runs->len > 0 || ra_fail(error, "contains no results");
}

GPtrArray *ra_read_action_benchmark(const RaSource *source, GError **error)
{
    const char *text = ra_source_text(source);
    g_autofree char *json = g_strchomp(g_strdup(text + strcspn(text, "{")));
    if (g_str_has_suffix(json, ";"))
        json[strlen(json) - 1] = '\0';
    g_autoptr(cJSON) document = ra_json_parse(json, RA_FIRST_LINE, error);
    if (!document)
        return NULL;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    if (!read_suites(ra_json_get(document, "entries"), runs, error)) {
        ra_fail_at(error, "entries");
        return NULL;
    }
    return ra_finish_runs(runs, error) ? g_steal_pointer(&runs) : NULL;
}
