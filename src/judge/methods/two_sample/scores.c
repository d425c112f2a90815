/* The test for a score over items. One item in thirty is already over 3%, so a score that is out of
 * tolerance is a regression only if a test over the items is significant too. */
#include "judge/methods/two_sample/test.h"

#include "stats/distribution.h"

#include <math.h>

/* What is known about the items, from most to least. */
typedef enum { BINARY_ITEMS, GRADED_ITEMS, COUNTS, STANDARD_ERRORS, NOTHING } Evidence;

static const char *const test_names[] = {"mcnemar", "item_differences", "counts", "standard_errors",
                                         NULL};

static bool has_counts(const RaQuantity *score)
{
    return score->passed <= score->total && score->total >= 1 && score->total <= G_MAXINT / 2;
}

static Evidence best_evidence(const RaTwoSamples *samples)
{
    const RaQuantity *base = samples->base;
    const RaQuantity *head = samples->head;
    if (samples->items && samples->items->count > 1)
        return samples->items->are_binary ? BINARY_ITEMS : GRADED_ITEMS;
    if (has_counts(base) && has_counts(head) && base->total == head->total)
        return COUNTS;
    return base->stderr_ + head->stderr_ > 0 ? STANDARD_ERRORS : NOTHING;
}

static bool applies(const RaTwoSamples *samples, G_GNUC_UNUSED const RaTestSettings *settings)
{
    /* An evaluation harness's metric of no known kind is a mean over items too. */
    const RaQuantityInfo *info = samples->info;
    bool is_score = info->kind == RA_KIND_SCORE ||
                    (info->kind == RA_KIND_UNKNOWN && info->expected != RA_CLASS_UNKNOWN);
    return is_score && !samples->is_derived && !samples->must_be_exact &&
           best_evidence(samples) != NOTHING;
}

static bool uses_error_rate(const RaTwoSamples *samples)
{
    return samples->class == RA_CLASS_NOISY || samples->differs ||
           ra_item_pairs_changed(samples->items) > 0;
}

static RaProportionTest z_test(const RaQuantity *base, const RaQuantity *head)
{
    double difference = head->value - base->value;
    double error = hypot(base->stderr_, head->stderr_);
    double half_width = ra_t_critical(0.05, INFINITY) * error;
    double tail = ra_t_two_sided_p(difference / error, INFINITY) / 2;
    return (RaProportionTest){difference, difference - half_width, difference + half_width,
                              difference < 0 ? tail : 1 - tail, difference > 0 ? tail : 1 - tail};
}

/* Also gives the base's score on the test's scale, since the value may be a percentage. */
static RaProportionTest test_items(const RaTwoSamples *samples, Evidence evidence,
                                   double *base_score)
{
    const RaQuantity *base = samples->base;
    const RaQuantity *head = samples->head;
    if (evidence == STANDARD_ERRORS) {
        *base_score = base->value;
        return z_test(base, head);
    }
    if (evidence == COUNTS) {
        *base_score = base->passed / base->total;
        return ra_test_proportions((unsigned)lround(base->passed), (unsigned)lround(head->passed),
                                   (unsigned)lround(base->total));
    }
    *base_score = samples->items->first_mean;
    return samples->items->test;
}

static void estimate_sample_size(const RaTwoSamples *samples, double alpha, RaTestResult *result)
{
    RaInterval interval = result->interval;
    double error = (interval.high - interval.low) / (2 * ra_t_critical(0.05, INFINITY));
    double detectable_change = (ra_t_critical(2 * alpha, INFINITY) + RA_POWER_MARGIN) * error;
    if (isnan(detectable_change))
        return;
    result->sample_size.detectable =
        fmax(detectable_change, samples->axis->margin / fabs(samples->axis->scale));
    double items = samples->items ? samples->items->count : samples->base->total;
    if (result->outcome == RA_CAPABILITY_GAP && !result->is_within_tolerance && items > 0)
        result->sample_size.items_needed =
            ceil(items * fmax(pow(detectable_change / result->estimate, 2), RA_MIN_SAMPLE_GROWTH));
}

static void run(const RaTwoSamples *samples, const RaTestSettings *settings, RaTestResult *result)
{
    Evidence evidence = best_evidence(samples);
    double base_score = 0;
    RaProportionTest test = test_items(samples, evidence, &base_score);
    if (base_score != 0)
        result->interval = (RaInterval){test.low / fabs(base_score), test.high / fabs(base_score)};

    /* With no known direction the test is two-sided, which doubles the p. */
    double correction =
        MAX(settings->tested_count, 1) * (samples->info->better == RA_BETTER_UNKNOWN ? 2 : 1);
    bool has_fallen = samples->head->value < samples->base->value;
    double p = fmin(1, (has_fallen ? test.p_lower : test.p_higher) * correction);
    double alpha = settings->look.regression_alpha;
    bool is_significant = alpha > 0 && p <= alpha;
    bool is_worse = ra_head_is_worse(samples);

    result->name = test_names[evidence];
    result->p = is_worse ? p : 1;
    result->has_improved = !is_worse && !samples->is_within_tolerance && is_significant;
    result->is_within_tolerance = samples->is_within_tolerance || !is_worse;
    result->is_established = ra_interval_passes(samples, result->interval);
    if (!result->is_within_tolerance)
        result->outcome = is_significant ? RA_DIVERGED : RA_CAPABILITY_GAP;
    estimate_sample_size(samples, alpha / correction, result);
}

const RaTwoSampleTest ra_scores_test = {
    .applies = applies, .uses_error_rate = uses_error_rate, .run = run};
