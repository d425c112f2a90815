#include "tensor/kld/summary.h"

#include "stats/summary.h"

#include <math.h>

const RaQuantile ra_quantiles[RA_QUANTILES] = {
    {"min", "minimum", 0},     {"p1", "1%", 0.01},    {"p5", "5%", 0.05},   {"p10", "10%", 0.1},
    {"median", "median", 0.5}, {"p90", "90%", 0.9},   {"p95", "95%", 0.95}, {"p99", "99%", 0.99},
    {"p99_9", "99.9%", 0.999}, {"max", "maximum", 1},
};

struct RaKldAccumulator {
    const RaWindowMatch *match;
    RaBatching batching;
    GArray *divergences;
    GArray *deltas;
    GChecksum *reference_checksum;
    GChecksum *targets_checksum;
    RaBatches divergence;
    RaBatches same_top;
    RaBatches losses[RA_SIDES];
    RaBatches loss_difference;
    RaBatches delta;
    RaBatches delta_squared;
    RaKldSummary summary; /* updated row by row; `bias.means` holds sums until the end */
};

RaKldAccumulator *ra_kld_accumulator_new(const RaWindowMatch *match)
{
    RaKldAccumulator *accumulator = g_new0(RaKldAccumulator, 1);
    accumulator->match = match;
    accumulator->batching = ra_batching_plan(match);
    accumulator->divergences = g_array_new(FALSE, FALSE, sizeof(double));
    accumulator->deltas = g_array_new(FALSE, FALSE, sizeof(double));
    accumulator->reference_checksum = g_checksum_new(G_CHECKSUM_SHA256);
    accumulator->targets_checksum = g_checksum_new(G_CHECKSUM_SHA256);
    ra_histograms_init(&accumulator->summary.histograms, match);
    return accumulator;
}

void ra_kld_accumulator_free(RaKldAccumulator *accumulator)
{
    if (!accumulator)
        return;
    g_array_unref(accumulator->divergences);
    g_array_unref(accumulator->deltas);
    g_checksum_free(accumulator->reference_checksum);
    g_checksum_free(accumulator->targets_checksum);
    g_free(accumulator);
}

/* On a tie, the earlier position ranks first. */
static void rank_among_worst(RaKldSummary *summary, RaWorstPosition position)
{
    guint place = summary->worst_count;
    summary->worst_count = MIN(place + 1, RA_WORST_POSITIONS);
    for (; place > 0 && summary->worst[place - 1].divergence < position.divergence; place--)
        if (place < RA_WORST_POSITIONS)
            summary->worst[place] = summary->worst[place - 1];
    if (place < RA_WORST_POSITIONS)
        summary->worst[place] = position;
}

static void add_target(RaKldAccumulator *accumulator, guint batch, const RaRowSide *sides)
{
    double delta = 100 * (exp(sides[RA_CANDIDATE].target_log_probability) -
                          exp(sides[RA_REFERENCE].target_log_probability));
    g_array_append_val(accumulator->deltas, delta);
    ra_batches_add(&accumulator->delta, batch, delta);
    ra_batches_add(&accumulator->delta_squared, batch, delta * delta);
    ra_batches_add(&accumulator->loss_difference, batch,
                   sides[RA_REFERENCE].target_log_probability -
                       sides[RA_CANDIDATE].target_log_probability);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        ra_batches_add(&accumulator->losses[side], batch, -sides[side].target_log_probability);
        accumulator->summary.bias.clamped_targets[side] += sides[side].is_target_clamped;
    }
}

void ra_kld_accumulator_add(RaKldAccumulator *accumulator, guint window, guint index,
                            const RaKldRow *row)
{
    const RaWindowPair *pair = ra_window_match_pair(accumulator->match, window);
    RaKldSummary *summary = &accumulator->summary;
    guint batch = ra_batching_index(&accumulator->batching, window,
                                    accumulator->divergences->len - index, index);
    RaWorstPosition position = {
        .window = pair->windows[RA_REFERENCE]->number,
        .row = pair->first_rows[RA_REFERENCE] + index,
        .divergence = row->divergence,
        .tops = {row->sides[RA_REFERENCE].top, row->sides[RA_CANDIDATE].top},
        .target = ra_pair_target(pair, index),
    };
    g_array_append_val(accumulator->divergences, row->divergence);
    ra_histograms_add(&summary->histograms, pair->first_position + index, row->divergence);
    g_checksum_update(accumulator->reference_checksum, (const guchar *)&row->checksum,
                      sizeof row->checksum);
    g_checksum_update(accumulator->targets_checksum, (const guchar *)&position.target,
                      sizeof position.target);
    ra_batches_add(&accumulator->divergence, batch, row->divergence);
    ra_batches_add(&accumulator->same_top, batch,
                   position.tops[RA_REFERENCE] == position.tops[RA_CANDIDATE] ? 100 : 0);
    if (row->divergence > 0)
        rank_among_worst(summary, position);
    if (position.target != RA_NO_TOKEN)
        add_target(accumulator, batch, row->sides);

    summary->bias.means.mass_left_out += row->bias.mass_left_out;
    summary->bias.means.mass_clamped += row->bias.mass_clamped;
    summary->bias.means.lower_bound += row->bias.lower_bound;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        summary->has_llama_base |= ra_window_is_llama_base(pair->windows[side]);
        summary->bias.code_range = fmax(summary->bias.code_range, row->sides[side].code_range);
        summary->rows_by_content[side][row->sides[side].content]++;
        summary->max_padding[side] = fmax(summary->max_padding[side], row->sides[side].padding);
    }
}

/* Interpolates linearly, as numpy and llama.cpp do. gsl_stats_quantile_from_sorted_data() is not a
 * substitute. It computes (1 - t) a + t b, which gives NaN for an exact rank next to an infinity.
 * It also differs in the last bit for about one quantile in seven, so saved records would not
 * reproduce exactly. */
static void compute_quantiles(GArray *values, double *quantiles)
{
    ra_sort((void *)values->data, values->len);
    for (size_t i = 0; i < RA_QUANTILES; i++) {
        quantiles[i] = NAN;
        if (values->len == 0)
            continue;
        double place = ra_quantiles[i].fraction * (values->len - 1);
        double below = g_array_index(values, double, (guint)floor(place));
        double above = g_array_index(values, double, (guint)ceil(place));
        quantiles[i] = below + (place - floor(place)) * (above - below);
    }
}

/* The standard errors are carried through exp() and sqrt() by the delta method. */
static void finish_targets(RaKldAccumulator *accumulator, RaKldSummary *summary)
{
    summary->targets = accumulator->deltas->len;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        RaEstimate loss = ra_batches_mean(&accumulator->losses[side]);
        double perplexity = exp(loss.value);
        summary->perplexities[side] =
            (RaEstimate){perplexity, perplexity * loss.stderr_, loss.batches};
    }
    summary->log_perplexity_ratio = ra_batches_mean(&accumulator->loss_difference);
    summary->delta_p_mean = ra_batches_mean(&accumulator->delta);
    RaEstimate square = ra_batches_mean(&accumulator->delta_squared);
    double rms = sqrt(square.value);
    summary->delta_p_rms =
        (RaEstimate){rms, rms > 0 ? square.stderr_ / (2 * rms) : square.stderr_, square.batches};
    compute_quantiles(accumulator->deltas, summary->delta_p_quantiles);
}

RaKldSummary ra_kld_accumulator_finish(RaKldAccumulator *accumulator)
{
    RaKldSummary summary = accumulator->summary;
    summary.mean = ra_batches_mean(&accumulator->divergence);
    summary.interval = ra_estimate_interval(summary.mean);
    summary.same_top_pct = ra_batches_mean(&accumulator->same_top);
    compute_quantiles(accumulator->divergences, summary.quantiles);
    finish_targets(accumulator, &summary);

    double count = accumulator->divergences->len;
    RaLlamaBias sums = summary.bias.means;
    summary.bias.means = (RaLlamaBias){fmax(sums.mass_left_out, 0) / count,
                                       sums.mass_clamped / count, sums.lower_bound / count};
    g_strlcpy(summary.reference_checksum, g_checksum_get_string(accumulator->reference_checksum),
              sizeof summary.reference_checksum);
    g_strlcpy(summary.targets_checksum, g_checksum_get_string(accumulator->targets_checksum),
              sizeof summary.targets_checksum);
    return summary;
}
