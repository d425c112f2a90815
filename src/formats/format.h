/* A kind of result file. Each has one source file, and one row in the table in format.c. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* Followed by a quantity's name, the context key of a result that a file has only the inputs of.
 * Its value is their digest, so runs whose results may differ unseen are never compared. */
#define RA_UNSCORED_PREFIX "workload.unscored_outputs."

/* The start of every message about a file that is whole, but holds something other than results. */
#define RA_NO_RESULTS "holds no results"

/* In the reason for a failure where a log begins a measurement and does not finish it. */
#define RA_ENDED_EARLY "the output ended early"

typedef struct {
    const char *name;
    /* Decides from the content alone, and consumes nothing. */
    bool (*recognises)(const RaSource *source);
    /* Adds the file to `run`. An error gives the place and the cause, but not the file. */
    bool (*read)(RaSource *source, RaRun *run, GError **error);
} RaFormat;

/* The first format that recognises `source`, or NULL. */
const RaFormat *ra_format_find(const RaSource *source);

extern const RaFormat ra_format_bfcl;
extern const RaFormat ra_format_google_benchmark;
extern const RaFormat ra_format_hyperfine;
extern const RaFormat ra_format_llama_bench;
extern const RaFormat ra_format_llama_perplexity;
extern const RaFormat ra_format_lm_eval_results;
extern const RaFormat ra_format_lm_eval_samples;
extern const RaFormat ra_format_mlperf;
extern const RaFormat ra_format_sglang;
extern const RaFormat ra_format_vllm;
