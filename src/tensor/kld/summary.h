/* Combines the measurements of all rows into means, quantiles and the worst positions. A value that
 * cannot be computed is NaN. */
#pragma once

#include "tensor/kld/batches.h"
#include "tensor/kld/histograms.h"
#include "tensor/kld/row.h"

#define RA_WORST_POSITIONS 10

typedef enum {
    RA_QUANTILE_MIN,
    RA_QUANTILE_P1,
    RA_QUANTILE_P5,
    RA_QUANTILE_P10,
    RA_QUANTILE_MEDIAN,
    RA_QUANTILE_P90,
    RA_QUANTILE_P95,
    RA_QUANTILE_P99,
    RA_QUANTILE_P999,
    RA_QUANTILE_MAX,
    RA_QUANTILES,
} RaQuantileIndex;

typedef struct {
    const char *key;   /* in JSON */
    const char *title; /* in tables */
    double fraction;
} RaQuantile;

extern const RaQuantile ra_quantiles[RA_QUANTILES];

typedef struct {
    guint window;
    guint row; /* in the reference's window */
    double divergence;
    guint tops[RA_SIDES]; /* each side's most likely token */
    gint32 target;
} RaWorstPosition;

typedef struct {
    double code_range; /* the widest of any row, in nats */
    RaLlamaBias means;
    guint clamped_targets[RA_SIDES]; /* the number of rows whose target was clamped */
} RaLlamaBiasSummary;

typedef struct {
    RaEstimate mean;
    RaMeanInterval interval;
    double quantiles[RA_QUANTILES];
    RaEstimate same_top_pct;
    RaWorstPosition worst[RA_WORST_POSITIONS];
    guint worst_count;
    RaKldHistograms histograms;

    /* This group of values uses only the rows whose target is known. */
    guint targets; /* the number of such rows */
    RaEstimate perplexities[RA_SIDES];
    RaEstimate log_perplexity_ratio;
    RaEstimate delta_p_mean; /* the target's probability, candidate minus reference, in percent */
    RaEstimate delta_p_rms;
    double delta_p_quantiles[RA_QUANTILES];

    bool has_llama_base;     /* whether either side is a llama.cpp base file */
    RaLlamaBiasSummary bias; /* only if has_llama_base */
    double max_padding[RA_SIDES];
    guint rows_by_content[RA_SIDES][RA_ROW_CONTENT_COUNT];
    char reference_checksum[33]; /* of the values that were compared */
    char targets_checksum[33];
} RaKldSummary;

/* Accumulates rows, which must be added in order. It stores 16 bytes per row, for the quantiles. */
typedef struct RaKldAccumulator RaKldAccumulator;

RaKldAccumulator *ra_kld_accumulator_new(const RaWindowMatch *match);
void ra_kld_accumulator_free(RaKldAccumulator *accumulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaKldAccumulator, ra_kld_accumulator_free)

/* `window` is the index of a pair in the match, and `index` is the index of a row in that pair. */
void ra_kld_accumulator_add(RaKldAccumulator *accumulator, guint window, guint index,
                            const RaKldRow *row);

RaKldSummary ra_kld_accumulator_finish(RaKldAccumulator *accumulator);
