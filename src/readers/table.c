#include "formats/format.h"

/* The most particular come first. Logs come last, since their lines may surround other records. */
static const RaFormat *const formats[] = {
    &ra_format_llama_bench,     &ra_format_lm_eval_results,
    &ra_format_lm_eval_samples, &ra_format_bfcl,
    &ra_format_sglang,          &ra_format_vllm,
    &ra_format_hyperfine,       &ra_format_google_benchmark,
    &ra_format_mlperf,          &ra_format_llama_perplexity,
};

const RaFormat *ra_format_find(const RaSource *source)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->recognises(source))
            return formats[i];
    return NULL;
}
