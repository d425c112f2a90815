/* The reason and the next step where scores over items made the decision. */
#include "report/text/explain_scores.h"

#include "base/number.h"
#include "report/text/phrase.h"

#include <float.h>
#include <math.h>

/* Nobody will run more than this, so the advice is a wider tolerance. */
#define MAX_ADVISED_SAMPLES 1024
#define MAX_ADVISED_ITEMS 1e6

/* A suite as a whole, or one of its members. */
typedef struct {
    const char *name;
    const RaTestResult *test;
    const RaAlignedQuantity *score; /* has the direction and the tolerance */
} Subject;

static Subject whole_suite(const RaSuite *suite)
{
    return (Subject){suite->name, &suite->pooled.test, ra_suite_lead(suite)};
}

/* What gave `score` its outcome: its whole suite, or its own test. */
static Subject cause_of(const RaAlignedQuantity *score)
{
    const RaSuite *suite = score->suite;
    return suite->pooled.test.outcome == score->outcome && ra_suite_has_parts(suite)
               ? whole_suite(suite)
               : (Subject){score->short_name, &score->test, score};
}

/* "mmlu.acc fell by 3.1% (90% interval -3.40% to -2.80%)" */
static void describe_change(Subject subject, GString *out)
{
    const RaTestResult *test = subject.test;
    if (!isfinite(test->estimate))
        g_string_append_printf(out, "%s changed from zero", subject.name);
    else if (test->estimate == 0)
        g_string_append_printf(out, "%s did not move", subject.name);
    else
        g_string_append_printf(out, "%s %s by %s", subject.name,
                               test->estimate < 0 ? "fell" : "rose",
                               ra_number_percent(fabs(test->estimate)).text);
    if (!isnan(test->interval.low))
        g_string_append_printf(out, " (%.4g%% interval %s)", 100 * test->confidence,
                               ra_phrase_range(test->interval).text);
}

static void describe_against_tolerance(Subject subject, GString *out)
{
    describe_change(subject, out);
    const RaCriteria *criteria = &subject.score->criteria;
    bool is_zero = criteria->relative == 0 && criteria->absolute == 0;
    g_string_append_printf(out, ", with a tolerance of %s.",
                           is_zero ? "0%" : ra_phrase_tolerance(criteria).text);
}

static void append_others(const GPtrArray *scores, Subject subject, const char *ending,
                          GString *out)
{
    guint others = 0;
    for (guint i = 0; i < scores->len; i++)
        others += cause_of(scores->pdata[i]).name != subject.name;
    if (others > 0)
        g_string_append_printf(out, " %s %s.",
                               ra_phrase_count(others, "other score", "other scores").text, ending);
}

static void explain_change(const RaVerdict *verdict, const GPtrArray *scores, RaExplanation *out)
{
    const RaAlignedQuantity *largest = ra_largest_change(scores);
    Subject subject = cause_of(largest);
    describe_against_tolerance(subject, out->reason);
    g_string_append_printf(out->reason,
                           " Chance does not explain that (p = %.2g, corrected for the number of "
                           "tests).",
                           fmax(subject.test->p, DBL_MIN));
    append_others(scores, subject, verdict->mode == RA_GATE ? "regressed too" : "changed too",
                  out->reason);
    if (subject.test == &largest->test && ra_is_part_of_suite(largest)) {
        g_string_append(out->reason, " As a whole, ");
        describe_change(whole_suite(largest->suite), out->reason);
        g_string_append_c(out->reason, '.');
    }
}

static void advise_data(Subject subject, GString *out)
{
    const RaSampleSize *size = &subject.test->sample_size;
    bool can_add_items = size->items_needed <= MAX_ADVISED_ITEMS;
    if (size->samples_needed <= MAX_ADVISED_SAMPLES)
        g_string_append_printf(out, "Make new runs with about %s for each item, or with %s items.",
                               ra_phrase_count(size->samples_needed, "sample", "samples").text,
                               ra_number_count(size->items_needed).text);
    else if (can_add_items)
        g_string_append_printf(out, "There are too few items: about %s would settle it.",
                               ra_number_count(size->items_needed).text);
    else
        g_string_append(out, "Score more items, or widen the tolerance.");
    if (subject.score->suite->pooled.paired_items == 0)
        g_string_append(out, " If you save each item's outcome, far fewer are needed.");
}

static void explain_gap(const RaVerdict *verdict, const GPtrArray *scores, RaExplanation *out)
{
    Subject subject = cause_of(ra_largest_change(scores));
    const RaTestResult *test = subject.test;
    describe_against_tolerance(subject, out->reason);
    if (test->outcome == RA_PASS)
        g_string_append(out->reason, " The policy requires an interval within the tolerance.");
    else if (!test->is_within_tolerance)
        g_string_append(out->reason,
                        " There are too few independent items to rule out chance, so these "
                        "runs cannot show whether the change is real.");
    else
        g_string_append(out->reason, " There are signs of a real change, and these runs cannot "
                                     "show that it is within the tolerance.");
    append_others(scores, subject, "could not be decided either", out->reason);
    if (verdict->look.next > 0 && ra_quantity_launch_count(subject.score->samples.of_run[0]) > 0)
        g_string_printf(out->next_step,
                        "Keep going: the next look is at %u of the %u planned rounds.",
                        verdict->look.next, verdict->look.planned);
    else
        advise_data(subject, out->next_step);
}

bool ra_explain_by_scores(const RaVerdict *verdict, const GPtrArray *deciding, RaExplanation *out)
{
    for (guint i = 0; i < deciding->len; i++)
        if (!((const RaAlignedQuantity *)deciding->pdata[i])->suite)
            return false;
    if (verdict->decision == RA_CAPABILITY_GAP)
        explain_gap(verdict, deciding, out);
    else
        explain_change(verdict, deciding, out);
    return true;
}

/* The worse end of the suite's interval, as a positive fraction; or NaN. */
static double largest_possible_loss(const RaVerdict *verdict, const RaSuite *suite)
{
    RaBetter better =
        verdict->mode == RA_GATE ? ra_suite_lead(suite)->info.better : RA_BETTER_UNKNOWN;
    RaInterval interval = suite->pooled.test.interval;
    return fmax(ra_worsening(better, interval.low), ra_worsening(better, interval.high));
}

bool ra_describe_loss_not_ruled_out(const RaVerdict *verdict, GString *out)
{
    const RaSuite *widest = NULL;
    double loss = 0;
    for (guint i = 0; i < verdict->suites->len; i++) {
        const RaSuite *suite = verdict->suites->pdata[i];
        const RaAlignedQuantity *lead = ra_suite_lead(suite);
        if (ra_affects_decision(lead) && !ra_is_established(verdict, lead) &&
            largest_possible_loss(verdict, suite) > loss) {
            loss = largest_possible_loss(verdict, suite);
            widest = suite;
        }
    }
    if (!widest)
        return false;
    g_string_append_printf(out, " The %s cannot rule out a %s of up to %s in %s.",
                           widest->pooled.paired_items > 0 ? "items" : "totals",
                           verdict->mode == RA_GATE ? "loss" : "change",
                           ra_number_percent(ra_number_round_up(loss, 2)).text, widest->name);
    return true;
}

static bool is_outside_suites(const RaAlignedQuantity *quantity)
{
    return ra_affects_decision(quantity) &&
           !(quantity->suite && ra_suite_has_parts(quantity->suite));
}

bool ra_describe_largest_suite(const RaVerdict *verdict, GString *out)
{
    const RaSuite *largest = NULL;
    guint count = 0;
    for (guint i = 0; i < verdict->suites->len; i++) {
        const RaSuite *suite = verdict->suites->pdata[i];
        if (!ra_suite_has_parts(suite) || !suite->may_differ ||
            !ra_affects_decision(ra_suite_lead(suite)))
            continue;
        count++;
        if (!largest || suite->tasks->len > largest->tasks->len)
            largest = suite;
    }
    if (!largest)
        return false;
    describe_against_tolerance(whole_suite(largest), out);
    g_string_append_printf(out, " No task%s %s beyond both its tolerance and its noise.",
                           count > 1 ? " or suite" : "",
                           verdict->mode == RA_GATE ? "got worse" : "moved");
    g_autoptr(GPtrArray) others = ra_verdict_select(verdict, is_outside_suites);
    if (others->len > 0)
        g_string_append(out, verdict->mode == RA_GATE
                                 ? " Nothing else is worse by more than its tolerance."
                                 : " Everything else is within tolerance.");
    return true;
}
