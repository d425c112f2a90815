/* The gate over interleaved rounds. A regression needs an exact test over all rows together, and
 * an estimate beyond the tolerance. A pass needs a bound inside it. docs/gate.md has the reasons.
 */
#include "judge/modes/steps.h"

#include "judge/methods/looks.h"
#include "judge/methods/noise.h"
#include "judge/methods/series.h"
#include "judge/phrase.h"
#include "stats/distribution.h"
#include "stats/max_test.h"

#include <math.h>

/* Below this p, the mean over all launches is too suspicious for a pass. */
#define SUSPICION 0.1

typedef enum { BEST, TYPICAL, WORST, ALL, VIEW_COUNT } View;

/* A view is one way in which a quantity can get worse. */
static const struct {
    RaSummary summary;
    RaScoring scoring;
    double handicap; /* without samples, TYPICAL has none */
    View sized_by;   /* the view whose estimate is held against the tolerance */
    RaTest test;
} views[VIEW_COUNT] = {
    [BEST] = {RA_OF_BEST, RA_SCORE_ROBUST, 0, BEST, RA_TEST_BEST_SAMPLE},
    [TYPICAL] = {RA_OF_MEAN, RA_SCORE_ROBUST, 0.5, TYPICAL, RA_TEST_TYPICAL_LAUNCH},
    [WORST] = {RA_OF_WORST, RA_SCORE_ROBUST, 0.5, TYPICAL, RA_TEST_TYPICAL_LAUNCH},
    [ALL] = {RA_OF_MEAN, RA_SCORE_PLAIN, 0.4, ALL, RA_TEST_ALL_LAUNCHES},
};

/* One direction in which one row may have got worse. */
typedef struct {
    RaAlignedQuantity *row;
    double sign;
    RaMaxStatistic statistics[VIEW_COUNT];
} Side;

typedef struct {
    RaLook look;
    RaMaxTest *test;
    double correction; /* for the rows that other tests judge */
    guint row_count;
} Gate;

static bool has_view(const RaSeries *series, View view)
{
    return series->has_samples || views[view].summary == RA_OF_MEAN;
}

static double handicap(const RaSeries *series, View view)
{
    return view == TYPICAL && !series->has_samples ? 0 : views[view].handicap;
}

static RaPairs pairs_of(const RaSeries *series, View view)
{
    return ra_series_pairs(series, views[view].summary, views[view].scoring);
}

static void add_side(const Gate *gate, Side *side)
{
    g_autoptr(RaSeries) series = ra_series_new(side->row, side->sign, gate->look.rounds);
    g_autofree double *scores = g_new(double, series->rounds->len);
    g_autofree double *by_round = g_new0(double, gate->look.rounds);
    for (View view = 0; view < VIEW_COUNT; view++) {
        side->statistics[view] = (RaMaxStatistic){-INFINITY, -INFINITY, -INFINITY};
        if (!has_view(series, view))
            continue;
        RaPairs pairs = pairs_of(series, view);
        ra_pairs_score(&pairs, 0, scores);
        for (guint i = 0; i < series->rounds->len; i++)
            by_round[g_array_index(series->rounds, guint, i)] = scores[i];
        side->statistics[view] = ra_max_test_add(gate->test, by_round, handicap(series, view));
    }
}

static double corrected_p(const Gate *gate, double statistic)
{
    return fmin(1, ra_max_test_p(gate->test, statistic) * gate->correction);
}

/* What one side's views come to, and the view that says so most clearly. */
typedef struct {
    RaDecision outcome;
    View view;
    RaProbe probe; /* of that view, at the tolerance */
    double p;
} Judgement;

static Judgement judge_side(const Gate *gate, const Side *side, const RaSeries *series)
{
    RaProbe probes[VIEW_COUNT] = {0};
    for (View view = 0; view < VIEW_COUNT; view++) {
        RaPairs pairs = pairs_of(series, view);
        if (has_view(series, view) && views[view].sized_by == view)
            probes[view] =
                ra_pairs_probe(&pairs, ra_series_tolerance(series), gate->look.pass_alpha);
    }
    /* In order of preference, so that the steadiest view that shows a regression gives its size. */
    double least_p = 1;
    for (View view = 0; view < VIEW_COUNT; view++) {
        View sized_by = views[view].sized_by;
        double p = corrected_p(gate, side->statistics[view].worse);
        if (p <= gate->look.regression_alpha && probes[sized_by].z > 0)
            return (Judgement){RA_SHIFTED, sized_by, probes[sized_by], p};
        least_p = fmin(least_p, p);
    }
    View doubtful =
        series->has_samples && probes[BEST].p_below > probes[TYPICAL].p_below ? BEST : TYPICAL;
    /* With no tolerance, values that are equal in every round are the only pass. */
    bool is_constant = side->row->abs_diff == 0 && isinf(side->statistics[ALL].most) &&
                       ra_aligned_margin(side->row) == 0;
    if (probes[doubtful].p_below > gate->look.pass_alpha && !is_constant)
        return (Judgement){RA_CAPABILITY_GAP, doubtful, probes[doubtful], least_p};
    /* The robust views look past a few very slow launches, which may be the regression. */
    if (probes[ALL].p_above <= SUSPICION || ra_series_excess(series) > probes[ALL].shift)
        return (Judgement){RA_CAPABILITY_GAP, ALL, probes[ALL], least_p};
    return (Judgement){RA_PASS, doubtful, probes[doubtful], least_p};
}

/* How a gap could be closed: by a pass if the estimate is inside, or else by a regression. */
static void find_way_out(const Gate *gate, RaAlignedQuantity *row, const RaSeries *series,
                         const Judgement *judgement, RaShift shift)
{
    double count = series->rounds->len;
    double error = (shift.high - shift.low) / (2 * judgement->probe.critical);
    if (isnan(error)) /* too few rounds for an interval */
        error = ra_noise_of_pairs(row, row->usable[0], row->usable[1], &(double){0}).sigma;
    row->way_out.launch_noise =
        (RaNoise){{error * sqrt(count / 2), count - 1}, RA_NOISE_PAIRED_ROUNDS};

    double alpha = gate->look.regression_alpha / gate->correction;
    double to_block = fmax(ra_max_test_critical(gate->test, alpha),
                           ra_t_critical(2 * RA_SIGNIFICANCE, INFINITY)) +
                      handicap(series, judgement->view) + RA_POWER_MARGIN;
    double tolerance = judgement->probe.shift;
    if (alpha > 0 && count >= ra_fewest_rounds(gate->row_count))
        row->change.detectable = fabs(
            ra_series_change(series, fmax(to_block * error, tolerance + RA_POWER_MARGIN * error)));
    if (judgement->outcome != RA_CAPABILITY_GAP)
        return;
    /* All rows must pass together, so each aims at nineteen chances in twenty. */
    double to_pass = 2 * ra_t_critical(0.1, INFINITY);
    double factor =
        shift.estimate > tolerance
            ? to_block * error / shift.estimate
            : to_pass * error / fmax(tolerance - fmax(shift.estimate, 0), tolerance / 2);
    if (isfinite(factor))
        row->way_out.rounds_needed =
            ceil(fmax(fmax(count * fmax(factor * factor, 1.25), gate->look.next),
                      ra_fewest_rounds(gate->row_count)));
}

static bool has_improved(const Gate *gate, const Side *side, const RaSeries *series,
                         double estimate)
{
    double statistic = fmax(side->statistics[BEST].better, side->statistics[TYPICAL].better);
    return side->row->info.better && estimate < -ra_series_tolerance(series) &&
           corrected_p(gate, statistic) <= gate->look.regression_alpha;
}

static void judge_row(const Gate *gate, const Side *side)
{
    RaAlignedQuantity *row = side->row;
    g_autoptr(RaSeries) series = ra_series_new(row, side->sign, gate->look.rounds);
    Judgement judgement = judge_side(gate, side, series);
    bool is_second_side = row->change.test != RA_TEST_NONE;
    if (is_second_side && (judgement.outcome > row->outcome ||
                           (judgement.outcome == row->outcome && judgement.p >= row->p)))
        return;

    RaPairs pairs = pairs_of(series, judgement.view);
    RaShift shift = ra_pairs_estimate(&pairs, &judgement.probe, gate->look.pass_alpha);
    double ends[] = {ra_series_change(series, shift.low), ra_series_change(series, shift.high)};
    row->interval =
        side->sign > 0 ? (RaInterval){ends[0], ends[1]} : (RaInterval){ends[1], ends[0]};
    row->confidence = 1 - 2 * gate->look.pass_alpha;
    row->change.test = views[judgement.view].test;
    row->change.estimate = ra_series_change(series, shift.estimate);
    row->change.improved =
        judgement.outcome == RA_PASS && has_improved(gate, side, series, shift.estimate);
    row->outcome = judgement.outcome;
    row->p = judgement.p;
    row->inside = judgement.probe.z <= 0;
    row->established = judgement.outcome == RA_PASS;
    find_way_out(gate, row, series, &judgement, shift);
}

static GArray *sides_of(const GPtrArray *rows)
{
    GArray *sides = g_array_new(FALSE, FALSE, sizeof(Side));
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        Side rise = {.row = row, .sign = 1};
        Side fall = {.row = row, .sign = -1};
        if (row->info.better != RA_BETTER_HIGHER)
            g_array_append_val(sides, rise);
        if (row->info.better != RA_BETTER_LOWER)
            g_array_append_val(sides, fall);
    }
    return sides;
}

static void check_power(RaVerdict *verdict, const Gate *gate, const GArray *sides)
{
    double most = -INFINITY;
    for (guint i = 0; i < sides->len; i++)
        for (View view = 0; view < VIEW_COUNT; view++)
            most = fmax(most, g_array_index(sides, Side, i).statistics[view].most);
    if (gate->look.next == 0 && isfinite(most) &&
        ra_affects_decision(g_array_index(sides, Side, 0).row) &&
        corrected_p(gate, most) > gate->look.regression_alpha)
        ra_verdict_add_finding(
            verdict, "too_few_rounds", RA_PASS, NULL,
            "With so few paired rounds, no change however large could be called a "
            "regression at an error rate of 1%%. That takes about %.0f.",
            ra_fewest_rounds(sides->len * gate->correction));
}

void ra_gate_interleaved(RaVerdict *verdict, const GPtrArray *rows, guint tested_count)
{
    if (rows->len == 0)
        return;
    g_autoptr(RaMaxTest) test =
        ra_max_test_new(verdict->look.rounds, verdict->look.regression_alpha);
    const Gate gate = {verdict->look, test, fmax((double)tested_count / rows->len, 1), rows->len};
    g_autoptr(GArray) sides = sides_of(rows);
    for (guint i = 0; i < sides->len; i++)
        add_side(&gate, &g_array_index(sides, Side, i));
    ra_max_test_finish(test);
    for (guint i = 0; i < sides->len; i++)
        judge_row(&gate, &g_array_index(sides, Side, i));
    check_power(verdict, &gate, sides);
}
