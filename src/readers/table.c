#include "readers/table.h"

/* To add a format, describe it in a file under described/formats. If it needs logic, define its
 * RaFormat in a new source file and add one row here.
 *
 * The first match wins, so the most specific formats come first. Log formats come last, because log
 * lines may surround the records of another format. */
#define FOR_EACH_READER(X)                                                                         \
    X(ra_format_inspect)                                                                           \
    X(ra_format_lighteval)                                                                         \
    X(ra_format_swe_bench)                                                                         \
    X(ra_format_evalplus)                                                                          \
    X(ra_format_llama_bench)                                                                       \
    X(ra_format_lm_eval_results)                                                                   \
    X(ra_format_lm_eval_samples)                                                                   \
    X(ra_format_bfcl)                                                                              \
    X(ra_format_bfcl_results)                                                                      \
    X(ra_format_sglang)                                                                            \
    X(ra_format_vllm)                                                                              \
    X(ra_format_hyperfine)                                                                         \
    X(ra_format_google_benchmark)                                                                  \
    X(ra_format_mlflow)                                                                            \
    X(ra_format_tracker_runs)                                                                      \
    X(ra_format_wandb_chart)                                                                       \
    X(ra_format_described)                                                                         \
    X(ra_format_ollama)                                                                            \
    X(ra_format_criterion)                                                                         \
    X(ra_format_go)                                                                                \
    X(ra_format_jmh_log)                                                                           \
    X(ra_format_trtllm_log)                                                                        \
    X(ra_format_mlperf)                                                                            \
    X(ra_format_llama_perplexity)

#define DECLARE(format) extern const RaFormat format;
#define ADDRESS(format) &(format),

FOR_EACH_READER(DECLARE)

static const RaFormat *const formats[] = {FOR_EACH_READER(ADDRESS)};

const RaFormat *ra_format_find(const RaSource *source)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->recognises(source))
            return formats[i];
    return NULL;
}
