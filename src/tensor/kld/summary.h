/* What the rows come to. A figure that is absent is NaN. */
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
    const char *key;
    const char *title;
    double fraction;
} RaQuantile;

extern const RaQuantile ra_quantiles[RA_QUANTILES];

typedef struct {
    guint window;
    guint row; /* in the reference's window */
    double divergence;
    guint tops[RA_SIDES];
    gint32 target;
} RaWorstPosition;

typedef struct {
    double code_range; /* the widest, in nats; 0 unless a file is llama.cpp's */
    RaLlamaBias means;
    guint clamped_targets[RA_SIDES]; /* how many were clamped */
} RaLlamaBiasSummary;

typedef struct {
    RaEstimate mean;
    RaMeanInterval interval;
    double quantiles[RA_QUANTILES];
    RaEstimate same_top_pct;
    RaWorstPosition worst[RA_WORST_POSITIONS];
    guint worst_count;
    RaKldHistograms histograms;

    guint targets; /* the rows whose next token is known, over which these are taken */
    RaEstimate perplexities[RA_SIDES];
    RaEstimate log_perplexity_ratio;
    RaEstimate delta_p_mean; /* the candidate's probability less the reference's, in percent */
    RaEstimate delta_p_rms;
    double delta_p_quantiles[RA_QUANTILES];

    bool has_llama_base;
    RaLlamaBiasSummary bias;
    double max_padding[RA_SIDES];
    char reference_checksum[33]; /* of the values that were compared */
    char targets_checksum[33];
} RaKldSummary;

/* Gathers rows, in order. It keeps 16 bytes of each, for the quantiles. */
typedef struct RaKldAccumulator RaKldAccumulator;

RaKldAccumulator *ra_kld_accumulator_new(const RaWindowMatch *match);
void ra_kld_accumulator_free(RaKldAccumulator *accumulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaKldAccumulator, ra_kld_accumulator_free)

/* `window` and `index` count the lineup's pairs and that pair's rows. */
void ra_kld_accumulator_add(RaKldAccumulator *accumulator, guint window, guint index,
                            const RaKldRow *row);

RaKldSummary ra_kld_accumulator_finish(RaKldAccumulator *accumulator);
