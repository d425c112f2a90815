/* The gate for a score over items. One item in thirty is already over 3%, so being out of
 * tolerance is a regression only if a test over the items agrees. */
#include "judge/modes/steps.h"

#include "judge/methods/noise.h"
#include "stats/distribution.h"

#include <math.h>

static bool has_counts(const RaQuantity *score)
{
    return score->passed <= score->total && score->total >= 1 && score->total <= G_MAXINT / 2;
}

RaTest ra_score_test(const RaAlignedQuantity *row)
{
    /* A harness's metric of no known kind is a mean over items too. */
    bool is_score = row->info.kind == RA_KIND_SCORE || (!row->info.kind && row->info.expected);
    if (!is_score || row->arms.derivation || row->criteria.exact == RA_YES)
        return RA_TEST_NONE;
    const RaQuantity *base = row->usable[0];
    const RaQuantity *head = row->usable[1];
    if (row->flips && row->flips->count > 1)
        return row->flips->are_binary ? RA_TEST_MCNEMAR : RA_TEST_ITEM_DIFFERENCES;
    if (has_counts(base) && has_counts(head) && base->total == head->total)
        return RA_TEST_COUNTS;
    return base->stderr_ + head->stderr_ > 0 ? RA_TEST_STANDARD_ERRORS : RA_TEST_NONE;
}

static RaProportionTest test_standard_errors(const RaQuantity *base, const RaQuantity *head)
{
    double difference = head->value - base->value;
    double error = hypot(base->stderr_, head->stderr_);
    double reach = ra_t_critical(0.05, INFINITY) * error;
    double tail = ra_t_two_sided_p(difference / error, INFINITY) / 2;
    return (RaProportionTest){difference, difference - reach, difference + reach,
                              difference < 0 ? tail : 1 - tail, difference > 0 ? tail : 1 - tail};
}

/* The test, and in *base_level what the base scored on the test's own scale. */
static RaProportionTest run_test(const RaAlignedQuantity *row, double *base_level)
{
    const RaQuantity *base = row->usable[0];
    const RaQuantity *head = row->usable[1];
    if (row->change.test == RA_TEST_STANDARD_ERRORS) {
        *base_level = base->value;
        return test_standard_errors(base, head);
    }
    if (row->change.test == RA_TEST_COUNTS) {
        *base_level = base->passed / base->total;
        return ra_test_shares((unsigned)lround(base->passed), (unsigned)lround(head->passed),
                              (unsigned)lround(base->total));
    }
    *base_level = row->flips->first_mean;
    return row->flips->test;
}

static void find_way_out(RaAlignedQuantity *row, double alpha)
{
    double error = (row->interval.high - row->interval.low) / (2 * ra_t_critical(0.05, INFINITY));
    double catchable = (ra_t_critical(2 * alpha, INFINITY) + RA_POWER_MARGIN) * error;
    if (isnan(catchable))
        return;
    row->change.detectable = fmax(catchable, ra_aligned_margin(row) / fabs(row->scale));
    double items = row->flips ? row->flips->count : row->usable[0]->total;
    if (row->outcome == RA_CAPABILITY_GAP && !row->inside && items > 0)
        row->change.items_needed =
            ceil(items * fmax(pow(catchable / row->change.estimate, 2), 1.25));
}

void ra_gate_score(const RaVerdict *verdict, RaAlignedQuantity *row, guint tested_count)
{
    row->change.test = ra_score_test(row);
    double base_level = 0;
    RaProportionTest test = run_test(row, &base_level);
    if (base_level != 0)
        row->interval = (RaInterval){test.low / fabs(base_level), test.high / fabs(base_level)};

    double difference = row->usable[1]->value - row->usable[0]->value;
    bool is_worse = ra_aligned_worsening(row, difference) > 0;
    double correction = MAX(tested_count, 1) * (row->info.better ? 1 : 2);
    double p = fmin(1, (difference < 0 ? test.p_lower : test.p_higher) * correction);
    double alpha = verdict->look.regression_alpha;
    bool is_significant = alpha > 0 && p <= alpha;

    row->change.improved = !is_worse && !row->inside && is_significant;
    row->inside |= !is_worse;
    row->p = is_worse ? p : 1;
    /* Greedy decoding gives the same score on these items every time. */
    row->established = row->class == RA_CLASS_DETERMINISTIC || ra_aligned_is_bounded(row);
    if (!row->inside)
        row->outcome = is_significant ? RA_DIVERGED : RA_CAPABILITY_GAP;
    else if (!row->established && verdict->policy->requires_established)
        row->outcome = RA_CAPABILITY_GAP;
    find_way_out(row, alpha / correction);
}
