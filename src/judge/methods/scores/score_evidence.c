#include "judge/methods/scores/score_evidence.h"

#include "base/number.h"

#include <math.h>

const char *const ra_score_test_names[] = {"mcnemar", "item_differences", "counts",
                                           "standard_errors", NULL};

/* `scale` is 1 for a fraction and 100 for a percentage. The value may be rounded or truncated. */
static bool is_mean(double value, double mean, double scale)
{
    double rounding = fmin(ra_number_resolution(value), 0.01 * scale);
    return fabs(value - scale * mean) <= rounding + RA_FLOAT_ROUNDING * fabs(value);
}

/* The factor that turns both means into the scores' values, or NaN. Not every score is a mean of
 * its items, and then they say nothing about its change. */
static double scale_of_values(const RaQuantity *earlier, const RaQuantity *later,
                              double earlier_mean, double later_mean)
{
    static const double scales[] = {1, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
        if (is_mean(earlier->value, earlier_mean, scales[i]) &&
            is_mean(later->value, later_mean, scales[i]))
            return scales[i];
    return NAN;
}

static double mean_outcome(const RaQuantity *score)
{
    double mean = 0;
    guint count = 0;
    for (guint i = 0; score->items && i < score->items->len; i++) {
        double outcome = g_array_index(score->items, RaItem, i).outcome;
        if (isfinite(outcome))
            mean += (outcome - mean) / ++count;
    }
    return mean;
}

static bool add_items(RaScoreChange *change, const RaQuantity *earlier, const RaQuantity *later,
                      const RaItemPairs *items)
{
    if (!items || items->count < (earlier->suite.name ? 1U : 2U))
        return false;
    double scale = items->unanswered > 0
                       ? scale_of_values(earlier, later, mean_outcome(earlier), mean_outcome(later))
                       : scale_of_values(earlier, later, items->first_mean,
                                         items->first_mean + items->difference);
    if (isnan(scale))
        return false;
    ra_score_change_add(change, &items->change, scale);
    return true;
}

static void add_totals(RaScoreChange *change, double difference, double items, double variance,
                       double step)
{
    const RaScoreChange totals = {.items = items,
                                  .sum = items * difference,
                                  .step = step,
                                  .expected_variance = items * items * variance,
                                  .largest_variance = items * items * variance};
    ra_score_change_add(change, &totals, 1);
}

static double variance_of_outcomes(double first_share, double second_share)
{
    return first_share * (1 - first_share) + second_share * (1 - second_share);
}

static bool add_counts(RaScoreChange *change, const RaQuantity *earlier, const RaQuantity *later)
{
    double total = earlier->total;
    if (!(total >= 1 && total <= G_MAXINT && total == later->total && earlier->passed <= total &&
          later->passed <= total))
        return false;
    double first = earlier->passed / total;
    double second = later->passed / total;
    /* Values that contradict their counts are reported elsewhere. */
    double scale = fmax(earlier->value, later->value) > 1 ? 100 : 1;
    double variance = variance_of_outcomes(first, second) / fmax(total - 1, 1);
    add_totals(change, scale * (second - first), total, scale * scale * variance, scale);
    return true;
}

static bool add_standard_errors(RaScoreChange *change, const RaQuantity *earlier,
                                const RaQuantity *later)
{
    double variance = earlier->stderr_ * earlier->stderr_ + later->stderr_ * later->stderr_;
    if (!isnormal(variance))
        return false;
    /* So many items that are right or wrong would give these standard errors. */
    double scale = fmax(earlier->value, later->value) > 1 ? 100 : 1;
    double implied_items =
        1 + scale * scale * variance_of_outcomes(earlier->value / scale, later->value / scale) /
                variance;
    bool is_share = implied_items > 1 && implied_items <= G_MAXINT;
    double items = earlier->total >= 1 && earlier->total <= G_MAXINT ? earlier->total
                   : is_share                                        ? implied_items
                                                                     : 1;
    add_totals(change, later->value - earlier->value, items, variance,
               is_share ? scale * items / implied_items : 0);
    return true;
}

RaScoreEvidence ra_add_score_evidence(RaScoreChange *change, const RaQuantity *earlier,
                                      const RaQuantity *later, const RaItemPairs *items)
{
    if (add_items(change, earlier, later, items))
        return items->are_binary && items->change.answers == items->change.units ? RA_BINARY_ITEMS
                                                                                 : RA_OTHER_ITEMS;
    if (add_counts(change, earlier, later))
        return RA_COUNTS;
    return add_standard_errors(change, earlier, later) ? RA_STANDARD_ERRORS : RA_NO_EVIDENCE;
}
