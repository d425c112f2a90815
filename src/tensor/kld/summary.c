#include "tensor/kld/summary.h"

#include "tensor/floats.h"

#include <math.h>

const RaQuantile ra_quantiles[RA_QUANTILES] = {
    {"min", "minimum", 0},     {"p1", "1%", 0.01},    {"p5", "5%", 0.05},   {"p10", "10%", 0.1},
    {"median", "median", 0.5}, {"p90", "90%", 0.9},   {"p95", "95%", 0.95}, {"p99", "99%", 0.99},
    {"p99_9", "99.9%", 0.999}, {"max", "maximum", 1},
};

struct RaKldTally {
    const RaWindowMatch *lineup;
    RaBatching batching;
    GArray *divergences;
    GArray *deltas;
    GChecksum *reference;
    GChecksum *targets;
    RaBatches divergence;
    RaBatches same_top;
    RaBatches losses[RA_SIDES];
    RaBatches loss_gap;
    RaBatches delta;
    RaBatches delta_squared;
    RaKldSummary summary; /* what can be kept up row by row; its means are sums until the end */
};

RaKldTally *ra_kld_tally_new(const RaWindowMatch *lineup)
{
    RaKldTally *tally = g_new0(RaKldTally, 1);
    tally->lineup = lineup;
    tally->batching = ra_batching_plan(lineup);
    tally->divergences = g_array_new(FALSE, FALSE, sizeof(double));
    tally->deltas = g_array_new(FALSE, FALSE, sizeof(double));
    tally->reference = g_checksum_new(G_CHECKSUM_SHA256);
    tally->targets = g_checksum_new(G_CHECKSUM_SHA256);
    ra_profile_start(&tally->summary.profile, lineup);
    return tally;
}

void ra_kld_tally_free(RaKldTally *tally)
{
    if (!tally)
        return;
    g_array_unref(tally->divergences);
    g_array_unref(tally->deltas);
    g_checksum_free(tally->reference);
    g_checksum_free(tally->targets);
    g_free(tally);
}

/* Of equals, the earlier stays ahead. */
static void rank(RaKldSummary *summary, RaWorstPosition position)
{
    guint place = summary->worst_count;
    summary->worst_count = MIN(place + 1, RA_WORST_POSITIONS);
    for (; place > 0 && summary->worst[place - 1].divergence < position.divergence; place--)
        if (place < RA_WORST_POSITIONS)
            summary->worst[place] = summary->worst[place - 1];
    if (place < RA_WORST_POSITIONS)
        summary->worst[place] = position;
}

static void add_target(RaKldTally *tally, guint batch, const RaRowSide *sides)
{
    double delta = 100 * (exp(sides[RA_CANDIDATE].target) - exp(sides[RA_REFERENCE].target));
    g_array_append_val(tally->deltas, delta);
    ra_batches_add(&tally->delta, batch, delta);
    ra_batches_add(&tally->delta_squared, batch, delta * delta);
    ra_batches_add(&tally->loss_gap, batch,
                   sides[RA_REFERENCE].target - sides[RA_CANDIDATE].target);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        ra_batches_add(&tally->losses[side], batch, -sides[side].target);
        tally->summary.clamp.targets[side] += sides[side].is_target_clamped;
    }
}

void ra_kld_tally_add(RaKldTally *tally, guint window, guint index, const RaKldRow *row)
{
    const RaWindowPair *pair = ra_window_match_pair(tally->lineup, window);
    RaKldSummary *summary = &tally->summary;
    guint batch =
        ra_batching_place(&tally->batching, window, tally->divergences->len - index, index);
    RaWorstPosition position = {
        .window = pair->windows[RA_REFERENCE]->number,
        .row = pair->first_rows[RA_REFERENCE] + index,
        .divergence = row->divergence,
        .tops = {row->sides[RA_REFERENCE].top, row->sides[RA_CANDIDATE].top},
        .target = ra_pair_target(pair, index),
    };
    g_array_append_val(tally->divergences, row->divergence);
    ra_profile_add(&summary->profile, pair->first_position + index, row->divergence);
    g_checksum_update(tally->reference, (const guchar *)&row->checksum, sizeof row->checksum);
    g_checksum_update(tally->targets, (const guchar *)&position.target, sizeof position.target);
    ra_batches_add(&tally->divergence, batch, row->divergence);
    ra_batches_add(&tally->same_top, batch,
                   position.tops[RA_REFERENCE] == position.tops[RA_CANDIDATE] ? 100 : 0);
    if (row->divergence > 0)
        rank(summary, position);
    if (position.target != RA_NO_TOKEN)
        add_target(tally, batch, row->sides);

    summary->clamp.means.left_out += row->clamp.left_out;
    summary->clamp.means.clamped += row->clamp.clamped;
    summary->clamp.means.bound += row->clamp.bound;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        summary->is_coded |= ra_window_is_coded(pair->windows[side]);
        summary->clamp.code_range = fmax(summary->clamp.code_range, row->sides[side].code_range);
        summary->most_padding[side] = fmax(summary->most_padding[side], row->sides[side].padding);
    }
}

/* By linear interpolation, as numpy and llama.cpp take them. */
static void take_quantiles(GArray *values, double *quantiles)
{
    g_array_sort(values, ra_doubles_ascending);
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

/* The errors are carried through exp() and sqrt() by their slopes. */
static void finish_targets(RaKldTally *tally, RaKldSummary *summary)
{
    summary->targets = tally->deltas->len;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        RaEstimate loss = ra_batches_mean(&tally->losses[side]);
        double perplexity = exp(loss.value);
        summary->perplexities[side] =
            (RaEstimate){perplexity, perplexity * loss.stderr_, loss.batches};
    }
    summary->log_perplexity_ratio = ra_batches_mean(&tally->loss_gap);
    summary->delta_p_mean = ra_batches_mean(&tally->delta);
    RaEstimate square = ra_batches_mean(&tally->delta_squared);
    double rms = sqrt(square.value);
    summary->delta_p_rms =
        (RaEstimate){rms, rms > 0 ? square.stderr_ / (2 * rms) : square.stderr_, square.batches};
    take_quantiles(tally->deltas, summary->delta_p_quantiles);
}

RaKldSummary ra_kld_tally_finish(RaKldTally *tally)
{
    RaKldSummary summary = tally->summary;
    summary.mean = ra_batches_mean(&tally->divergence);
    summary.interval = ra_estimate_interval(summary.mean);
    summary.same_top_pct = ra_batches_mean(&tally->same_top);
    take_quantiles(tally->divergences, summary.quantiles);
    finish_targets(tally, &summary);

    double count = tally->divergences->len;
    RaRowClamp sums = summary.clamp.means;
    summary.clamp.means =
        (RaRowClamp){fmax(sums.left_out, 0) / count, sums.clamped / count, sums.bound / count};
    g_strlcpy(summary.reference_checksum, g_checksum_get_string(tally->reference),
              sizeof summary.reference_checksum);
    g_strlcpy(summary.targets_checksum, g_checksum_get_string(tally->targets),
              sizeof summary.targets_checksum);
    return summary;
}
