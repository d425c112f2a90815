#include "judge/scores/decide.h"

#include <math.h>

/* A loss with a corrected p up to this is not shown to be real, but is too likely to pass. */
#define GAP_ALPHA 0.05

/* The shares of the error rate for the three tests of several tasks. */
#define POOL_SHARE 0.3
#define BY_SUITE_SHARE 0.5
#define BY_ITSELF_SHARE 0.2

/* A task of a few items can collapse, and no test of its own flips can show that. It stops a pass
 * if it loses this share of its score and this many items, and stands this far out of its suite. */
#define COLLAPSE_SHARE 0.5
#define COLLAPSE_ITEMS 4
#define COLLAPSE_SDS 4

/* All the suites of one metric. */
typedef struct {
    const RaVerdict *verdict;
    const RaScoreRules *rules;
    RaScorePart pool; /* of all their tasks */
    double pool_p;
    bool has_one_task;
} Metric;

static void add_ranks(RaScorePart *part, GPtrArray *by_suite, GPtrArray *by_itself)
{
    if (!part->by_suite.change)
        return;
    g_ptr_array_add(by_suite, &part->by_suite);
    g_ptr_array_add(by_itself, &part->by_itself);
}

static void run_tests(Metric *metric, const GPtrArray *comparisons)
{
    g_autoptr(GPtrArray) by_suite = g_ptr_array_new();
    g_autoptr(GPtrArray) by_itself = g_ptr_array_new();
    for (guint i = 0; i < comparisons->len; i++) {
        RaSuiteComparison *comparison = comparisons->pdata[i];
        ra_pool_part(&metric->pool, &comparison->pool, 1);
        if (comparisons->len > 1 && ra_suite_has_parts(comparison->suite))
            ra_rank_pool(&comparison->pool);
        add_ranks(&comparison->pool, by_suite, by_itself);
        for (guint j = 0; j < comparison->parts->len; j++)
            add_ranks(comparison->parts->pdata[j], by_suite, by_itself);
    }
    ra_test_worst_task(by_suite);
    ra_test_worst_task(by_itself);
    metric->pool_p = ra_score_change_tail(&metric->pool.change, fabs(metric->pool.change.sum));
    const RaSuiteComparison *first = comparisons->pdata[0];
    metric->has_one_task =
        comparisons->len == 1 && first->suite->tasks->len == 1 && !first->other_total;
}

/* The p of a part's change in the direction in which it moved, corrected within the metric. */
typedef struct {
    double of_any_change;
    double beyond_tolerance;
} PValues;

/* With one task, the three tests are the same. */
static double corrected(const Metric *metric, double p, double share)
{
    double sides = metric->rules->better == RA_BETTER_UNKNOWN ? 2 : 1;
    return fmin(sides * p / (metric->has_one_task ? 1 : share), 1);
}

static PValues own_p(const Metric *metric, const RaScorePart *part)
{
    if (!part->by_suite.change)
        return (PValues){1, 1};
    double p = fmin(corrected(metric, part->by_suite.p, BY_SUITE_SHARE),
                    corrected(metric, part->by_itself.p, BY_ITSELF_SHARE));
    return (PValues){p, part->is_out_of_tolerance ? p : 1};
}

/* A suite moved if it did so on its own, or together with the metric's other suites. */
static PValues suite_p(const Metric *metric, const RaSuiteComparison *comparison)
{
    const RaScorePart *pool = &comparison->pool;
    bool is_alone = !ra_suite_has_parts(comparison->suite);
    PValues p = own_p(metric, is_alone ? comparison->parts->pdata[0] : pool);
    if (pool->change.sum * metric->pool.change.sum <= 0)
        return p;
    double together = corrected(metric, metric->pool_p, POOL_SHARE);
    p.of_any_change = fmin(p.of_any_change, together);
    if (pool->is_out_of_tolerance && metric->pool.is_out_of_tolerance)
        p.beyond_tolerance = fmin(p.beyond_tolerance, together);
    return p;
}

static bool is_loss(const Metric *metric, const RaScorePart *part)
{
    return ra_part_loss(part, metric->rules) > 0;
}

static bool stops_a_pass(const Metric *metric, const RaScorePart *part, double p)
{
    return is_loss(metric, part) && p * metric->rules->gap_correction <= GAP_ALPHA;
}

static bool has_collapsed(const Metric *metric, const RaScorePart *part)
{
    return part->by_suite.change && part->is_out_of_tolerance &&
           ra_part_loss(part, metric->rules) >= COLLAPSE_SHARE * fabs(part->earlier_value) &&
           fabs((double)part->lower - part->higher) >= COLLAPSE_ITEMS &&
           fabs(part->change.sum) >= COLLAPSE_SDS * part->by_suite.usual_sd;
}

/* The result from the part's own test alone. */
static RaTestResult test_part(const Metric *metric, const RaSuite *suite, const RaScorePart *part,
                              PValues p)
{
    const RaScoreRules *rules = metric->rules;
    RaTestResult result = ra_part_result(part, rules);
    bool is_real = rules->alpha > 0 && p.beyond_tolerance * rules->block_correction <= rules->alpha;
    result.p = is_loss(metric, part) ? fmin(p.of_any_change * rules->block_correction, 1) : 1;
    result.has_improved = is_real && !is_loss(metric, part);
    if (is_real && is_loss(metric, part))
        result.outcome = suite->is_noisy ? RA_SHIFTED : RA_DIVERGED;
    else if (stops_a_pass(metric, part, p.beyond_tolerance) || has_collapsed(metric, part))
        result.outcome = RA_CAPABILITY_GAP;
    return result;
}

static void add_data_needed(const Metric *metric, const RaSuite *suite, const RaScorePart *part,
                            RaTestResult *result)
{
    bool is_gap = result->outcome == RA_CAPABILITY_GAP ||
                  (result->outcome == RA_PASS && !result->is_established &&
                   metric->verdict->policy->requires_established);
    if (is_gap)
        ra_add_data_needed(part, metric->rules,
                           ra_suite_lead(suite)->info.expected == RA_CLASS_NOISY,
                           &result->sample_size);
}

/* If all of the first run's launches agree, a mean must not hide a launch that does not. */
static bool has_stray_launch(const Metric *metric, const RaAlignedQuantity *score)
{
    if (score->class != RA_CLASS_DETERMINISTIC || !ra_sample_set_launches_differ(&score->samples))
        return false;
    RaInterval range = ra_sample_set_range(&score->samples, true);
    const RaAxis *axis = &score->samples.axis;
    return fmax(ra_worsening(metric->rules->better, range.low - axis->scale),
                ra_worsening(metric->rules->better, range.high - axis->scale)) > axis->margin;
}

/* Whether a value that stands for several tasks, or for a score alone, is worse than allowed. */
static bool is_summary_too_bad(const Metric *metric, const RaSuite *suite, const RaScorePart *part)
{
    const RaAlignedQuantity *score = part->quantity;
    if (score->suite != suite || (ra_is_part_of_suite(score) && part->evidence != RA_NO_EVIDENCE))
        return false;
    return (part->is_out_of_tolerance && is_loss(metric, part)) || has_stray_launch(metric, score);
}

static RaPooledResult judge_pool(const Metric *metric, const RaSuiteComparison *comparison)
{
    const RaScorePart *pool = &comparison->pool;
    PValues p = suite_p(metric, comparison);
    RaTestResult test = test_part(metric, comparison->suite, pool, p);
    bool is_too_bad = !test.is_within_tolerance;
    bool has_moved = stops_a_pass(metric, pool, p.of_any_change);
    for (guint i = 0; i < comparison->parts->len; i++) {
        const RaScorePart *part = comparison->parts->pdata[i];
        is_too_bad |= is_summary_too_bad(metric, comparison->suite, part);
        has_moved |= stops_a_pass(metric, part, own_p(metric, part).of_any_change);
    }
    const RaScorePart *shown = comparison->other_total ? comparison->other_total : pool;
    if (comparison->other_total) {
        RaTestResult of_total = ra_part_result(shown, metric->rules);
        test.estimate = of_total.estimate;
        test.interval = of_total.interval;
        test.is_within_tolerance = of_total.is_within_tolerance;
        test.is_established &= of_total.is_established;
    }
    test.is_established &= !is_too_bad;
    if (is_too_bad || (has_moved && !test.is_established))
        test.outcome = MIN(test.outcome, RA_CAPABILITY_GAP);
    add_data_needed(metric, comparison->suite, pool, &test);
    return (RaPooledResult){
        .earlier_run = comparison->runs.earlier,
        .later_run = comparison->runs.later,
        .earlier_value = shown->earlier_value,
        .later_value = shown->later_value,
        .tolerance = pool->margin / fabs(pool->first_value),
        .items = pool->has_item_count ? (guint)fmin(round(pool->change.items), G_MAXINT) : 0,
        .paired_items = (guint)fmin(round(pool->change.paired_items), G_MAXINT),
        .lower = pool->lower,
        .higher = pool->higher,
        .test = test,
        .p_of_any_change = fmin(p.of_any_change * metric->rules->gap_correction, 1),
    };
}

/* A suite with no total needs members to carry its outcome. They are the tasks that got worse by
 * more than their tolerance or, if there are none, those that got worse at all. */
static bool carries_pooled_outcome(const Metric *metric, const RaSuiteComparison *comparison,
                                   const RaScorePart *part, bool needs_tolerance)
{
    const RaSuite *suite = comparison->suite;
    if (suite->total || !ra_suite_has_parts(suite))
        return part->quantity == ra_suite_lead(suite);
    bool went_with_pool = metric->rules->better != RA_BETTER_UNKNOWN ||
                          part->change.sum * comparison->pool.change.sum >= 0;
    return is_loss(metric, part) && went_with_pool &&
           (part->is_out_of_tolerance || !needs_tolerance);
}

static RaTestResult judge_member(const Metric *metric, const RaSuiteComparison *comparison,
                                 const RaScorePart *part, const RaPooledResult *pooled)
{
    const RaSuite *suite = comparison->suite;
    RaTestResult result = test_part(metric, suite, part, own_p(metric, part));
    bool is_whole = !ra_is_part_of_suite(part->quantity);
    if (is_whole && result.outcome >= pooled->test.outcome) {
        double own_estimate = result.estimate;
        result = pooled->test;
        result.estimate = own_estimate;
    } else if (result.outcome == RA_CAPABILITY_GAP) {
        add_data_needed(metric, suite, part, &result);
    }
    result.is_established = pooled->test.is_established;
    result.stands_out = !is_whole && part->by_suite.change && part->is_out_of_tolerance &&
                        ra_score_change_p(part->by_suite.change) <= GAP_ALPHA;
    if (metric->verdict->mode == RA_GATE) {
        bool is_pooled = is_whole || part->evidence == RA_NO_EVIDENCE;
        result.name = ra_score_test_names[is_pooled ? comparison->pool.evidence : part->evidence];
    }
    return result;
}

static void spread_pooled_outcome(const Metric *metric, const RaSuiteComparison *comparison,
                                  RaDecision outcome)
{
    bool is_carried = outcome == RA_PASS;
    for (int needs_tolerance = 1; needs_tolerance >= 0 && !is_carried; needs_tolerance--) {
        for (guint i = 0; i < comparison->parts->len; i++) {
            const RaScorePart *part = comparison->parts->pdata[i];
            if (!carries_pooled_outcome(metric, comparison, part, needs_tolerance))
                continue;
            part->quantity->test.outcome = MIN(part->quantity->test.outcome, outcome);
            is_carried = true;
        }
    }
    if (!is_carried)
        ((RaAlignedQuantity *)comparison->suite->members->pdata[0])->test.outcome = outcome;
}

static bool is_worse_result(const RaSuite *suite, RaDecision outcome, const RaTestResult *test)
{
    const RaTestResult *known = &suite->pooled.test;
    if (!suite->is_judged || outcome != suite->outcome)
        return !suite->is_judged || outcome < suite->outcome;
    if (test->is_established != known->is_established)
        return !test->is_established;
    return fmax(-test->interval.low, test->interval.high) >
           fmax(-known->interval.low, known->interval.high);
}

static void decide_suite(const Metric *metric, const RaSuiteComparison *comparison)
{
    RaSuite *suite = comparison->suite;
    const GPtrArray *parts = comparison->parts;
    RaPooledResult pooled = judge_pool(metric, comparison);
    RaDecision outcome = pooled.test.outcome;
    g_autofree RaTestResult *results = g_new(RaTestResult, parts->len);
    for (guint i = 0; i < parts->len; i++) {
        results[i] = judge_member(metric, comparison, parts->pdata[i], &pooled);
        outcome = MIN(outcome, results[i].outcome);
    }
    if (!is_worse_result(suite, outcome, &pooled.test))
        return;
    suite->is_judged = true;
    suite->pooled = pooled;
    suite->outcome = outcome;
    for (guint i = 0; i < parts->len; i++) {
        RaAlignedQuantity *score = ((const RaScorePart *)parts->pdata[i])->quantity;
        if (score->suite == suite)
            score->test = results[i];
    }
    /* A task that is worse than the pool probably explains it, so the others keep their results. */
    if (pooled.test.outcome == outcome)
        spread_pooled_outcome(metric, comparison, outcome);
}

void ra_decide_suites(const RaVerdict *verdict, const GPtrArray *suites, RaRunPair runs,
                      const RaScoreRules *rules)
{
    g_autoptr(GPtrArray) comparisons =
        g_ptr_array_new_with_free_func((GDestroyNotify)ra_suite_comparison_free);
    for (guint i = 0; i < suites->len; i++) {
        RaSuiteComparison *comparison = ra_compare_suite(verdict, suites->pdata[i], runs);
        if (comparison)
            g_ptr_array_add(comparisons, comparison);
    }
    if (comparisons->len == 0)
        return;
    Metric metric = {.verdict = verdict, .rules = rules};
    run_tests(&metric, comparisons);
    for (guint i = 0; i < comparisons->len; i++)
        decide_suite(&metric, comparisons->pdata[i]);
    ra_score_change_clear(&metric.pool.change);
}
