/* Reads the overview that trtllm-bench prints. The names are those of its JSON report, which has a
 * reader description. */
#include "formats/format.h"
#include "readers/common/log.h"
#include "readers/common/measure.h"

#include <string.h>

#define OVERVIEW "= (?:PERFORMANCE|THROUGHPUT) OVERVIEW"
#define VALUE(label) "^ *(?:" label "):[ \\t]*" RA_LOG_OPTIONAL(RA_LOG_NUMBER)
#define TEXT(label) "^ *" label ":[ \\t]*(\\S.{0,200})"

static const RaQuantityInfo in_ms = {.kind = RA_KIND_LATENCY, .unit = "ms"};

static const RaLogField fields[] = {
    {"model.name", TEXT("Model")},
    {"software.version", TEXT("TensorRT.LLM Version")},
    {"settings.dtype", TEXT("Dtype")},
    {"settings.quantization", TEXT("Quantization")},
    {"settings.tp_size", TEXT("TP Size")},
    {"settings.pp_size", TEXT("PP Size")},
    {"settings.max_batch_size", TEXT("Max Runtime Batch Size")},
    {"workload.num_requests", TEXT("Number of requests")},
    {"workload.avg_input_length", TEXT("Average Input Length \\(tokens\\)")},
    {"details.avg_output_length", TEXT("Average Output Length \\(tokens\\)")},
    {0},
};

static bool read_log(RaSource *source, RaRun *run, GError **error)
{
    const RaQuantityInfo in_tokens = {.kind = RA_KIND_THROUGHPUT, .unit = "tokens/s"};
    const RaQuantityInfo in_requests = {.kind = RA_KIND_THROUGHPUT, .unit = "requests/s"};
    const RaLogValue values[] = {
        {{"system_output_throughput_tok_s"},
         VALUE("(?:Token|Total Output) Throughput \\(tokens/sec\\)"),
         in_tokens},
        {{"system_total_throughput_tok_s"},
         VALUE("Total Token Throughput \\(tokens/sec\\)"),
         in_tokens},
        {{"request_throughput_req_s"}, VALUE("Request Throughput \\(req/sec\\)"), in_requests},
        {{"total_latency_ms"}, VALUE("Total Latency \\(ms\\)"), in_ms},
        {{"avg_request_latency_ms"}, VALUE("Average request latency \\(ms\\)"), in_ms},
        {{"avg_ttft_ms"}, VALUE("Average time-to-first-token \\[TTFT\\] \\(ms\\)"), in_ms},
        {{"avg_tpot_ms"}, VALUE("Average time-per-output-token \\[TPOT\\] \\(ms\\)"), in_ms},
    };
    g_autofree char *text = ra_log_text(source);
    if (ra_log_count(text, OVERVIEW) > 1)
        return ra_fail(error,
                       "contains several launches of trtllm-bench. Save each in its own file");
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        ra_log_read_value(text, &values[i], run);
    if (!ra_run_find(run, NULL, "total_latency_ms"))
        ra_measure_add_failure(run, NULL, "the overview has no total latency. Was it cut short?");
    g_autoptr(RaFieldMap) context = ra_field_map_new(run);
    ra_log_read_fields(text, fields, context);
    ra_field_map_to_context(context);
    return true;
}

static bool recognises(const RaSource *source)
{
    g_autofree char *text = strstr(ra_source_text(source), "OVERVIEW") ? ra_log_text(source) : NULL;
    return text && ra_log_count(text, OVERVIEW) > 0;
}

const RaFormat ra_format_trtllm_log = {"trtllm-bench", recognises, read_log};
