/* mlperf_log_summary.txt, as MLPerf Inference's load generator writes it. */
#include "formats/format.h"
#include "formats/producers/log.h"
#include "formats/producers/measure.h"

#include <string.h>

#define TITLE "MLPerf Results Summary"
#define LINE(label) "(?i)^ {0,9}" label " {0,40}: {0,9}"
#define RATE(name, label, units)                                                                   \
    {                                                                                              \
        {name}, LINE(label) RA_LOG_NUMBER " *$",                                                   \
        {                                                                                          \
            .kind = RA_KIND_THROUGHPUT, .unit = (units)                                            \
        }                                                                                          \
    }
#define TIME(name, label)                                                                          \
    {                                                                                              \
        {name}, LINE(label " \\(ns\\)") RA_LOG_NUMBER " *$",                                       \
        {                                                                                          \
            .kind = RA_KIND_LATENCY, .unit = "ns"                                                  \
        }                                                                                          \
    }
#define PERCENTILE(rank) #rank "(?:\\.0+)?(?:th)? percentile "

typedef struct {
    const char *scenarios;
    bool required;
    RaLogFigure figure;
} Figure;

/* What each scenario is scored or bounded by, and the means. Offline latencies are only places in
 * a queue, and a minimum or maximum is one query's luck. */
static const Figure figures[] = {
    {"Offline", true, RATE("samples_per_second", "Samples per second", "samples/s")},
    {"Offline", false, RATE("tokens_per_second", "Tokens per second", "tokens/s")},
    {"Server", true,
     RATE("scheduled_samples_per_second", "Scheduled samples per second", "samples/s")},
    {"Server", true,
     RATE("completed_samples_per_second", "Completed samples per second", "samples/s")},
    {"Server", false,
     RATE("completed_tokens_per_second", "Completed tokens per second", "tokens/s")},
    {"Single*", true, TIME("p90_latency_ns", PERCENTILE(90) "latency")},
    {"Server Multi*", true, TIME("p99_latency_ns", PERCENTILE(99) "latency")},
    {"Server *Stream", false, TIME("mean_latency_ns", "Mean latency")},
    {"Server *Stream", false, TIME("mean_ttft_ns", "Mean first token latency")},
    {"Server", false, TIME("p99_ttft_ns", PERCENTILE(99) "first token latency")},
    {"Server *Stream", false, TIME("mean_tpot_ns", "Mean time (?:to|per) output token")},
    {"Server", false, TIME("p99_tpot_ns", PERCENTILE(99) "time (?:to|per) output token")},
};

#define FIELD(section, name)                                                                       \
    {                                                                                              \
        section "." name, LINE(name "(?: \\([a-z]+\\))?") "(.+)"                                   \
    }

static const RaLogField fields[] = {
    FIELD("workload", "scenario"),
    FIELD("workload", "mode"),
    FIELD("workload", "performance_sample_count"),
    {"software.sut_name", LINE("SUT name") "(.+)"},
    FIELD("settings", "samples_per_query"),
    FIELD("settings", "target_latency"),
    FIELD("settings", "ttft_latency"),
    FIELD("settings", "tpot_latency"),
    FIELD("settings", "min_duration"),
    FIELD("settings", "max_duration"),
    FIELD("settings", "min_query_count"),
    FIELD("settings", "max_query_count"),
    FIELD("settings", "qsl_rng_seed"),
    FIELD("settings", "sample_index_rng_seed"),
    FIELD("settings", "schedule_rng_seed"),
    {0},
};

static void read_context(const char *text, const char *scenario, RaRun *run)
{
    g_autoptr(RaCells) context = ra_cells_new(run);
    ra_log_read_fields(text, fields, context);
    /* It is the load on a server. Elsewhere it only sizes the test. */
    g_autofree char *target = ra_log_find(text, LINE("target_qps") "(.+)");
    ra_cells_set_text(context, g_str_equal(scenario, "Server") ? "workload." : "settings.",
                      "target_qps", target);
    ra_cells_to_context(context);
}

static void read_validity(const char *text, RaRun *run)
{
    g_autofree char *result = ra_log_find(text, LINE("Result is") "(.{1,40})");
    g_autofree char *unmet = ra_log_find(text, "^ {0,9}(.{1,60} satisfied ?: NO)");
    g_autofree char *errors = ra_log_find(text, "^ {0,9}([0-9]{1,20} ERRORS? encountered)");
    if (result && !g_str_equal(result, "VALID"))
        ra_measure_failed(run, NULL, "the result is %s%s%s", result, unmet ? ". " : "",
                          unmet ? unmet : "");
    else if (errors)
        ra_measure_failed(run, NULL, "the summary reports %s", errors);
    else if (!result || !strstr(text, "No errors encountered"))
        ra_measure_failed(run, NULL, "the summary ends early, before its count of errors");
}

static bool read_summary(RaSource *source, RaRun *run, GError **error)
{
    const char *text = ra_source_text(source);
    if (ra_log_count(text, TITLE) > 1)
        return ra_fail(error, "holds several MLPerf summaries. Save each in a file of its own");
    g_autofree char *scenario = ra_log_find(text, LINE("Scenario") "(.{1,40})");
    if (!scenario || !ra_lookup_globs("Offline Server Single*Stream Multi*Stream", scenario))
        return ra_fail(error, "Scenario: expected Offline, Server, SingleStream or MultiStream");

    read_context(text, scenario, run);
    read_validity(text, run);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        const Figure *entry = &figures[i];
        if (ra_lookup_globs(entry->scenarios, scenario) &&
            !ra_log_read_figure(text, &entry->figure, run) && entry->required)
            ra_measure_failed(run, entry->figure.path[0], "the summary has no number for it");
    }
    return true;
}

static bool recognises(const RaSource *source)
{
    const char *text = ra_log_text(source);
    return text && strstr(text, TITLE);
}

const RaFormat ra_format_mlperf = {"MLPerf Inference summary", recognises, read_summary};
