/* Deterministic or noisy, on the strongest basis that there is. */
#include "judge/modes/steps.h"

#include "base/number.h"

#include <math.h>

enum {
    ENOUGH_LAUNCHES = 3,
    ENOUGH_DIGITS = 5, /* with fewer, a noisy value repeats by chance */
};

typedef bool Classifier(const RaVerdict *verdict, RaAlignedQuantity *row);

static bool classify(RaAlignedQuantity *row, RaClass class, RaBasis basis, const char *evidence)
{
    row->class = class;
    row->basis = basis;
    row->evidence = evidence;
    return true;
}

static bool by_declaration(G_GNUC_UNUSED const RaVerdict *verdict, RaAlignedQuantity *row)
{
    if (row->criteria.declared)
        return classify(row, row->criteria.declared, RA_BASIS_DECLARED, "the policy says so");
    return row->criteria.exact == RA_YES && classify(row, RA_CLASS_DETERMINISTIC, RA_BASIS_DECLARED,
                                                     "the policy requires it to be exact");
}

static bool by_pilots(G_GNUC_UNUSED const RaVerdict *verdict, RaAlignedQuantity *row)
{
    return row->pilots && row->pilots->between_runs.df > 0 && row->pilots->identical == 0 &&
           classify(row, RA_CLASS_NOISY, RA_BASIS_MEASURED, "it varied in the pilots");
}

/* Where it is expected to be deterministic, only the first run can show otherwise: one more bad
 * run must not soften a verdict. */
static bool by_variation(G_GNUC_UNUSED const RaVerdict *verdict, RaAlignedQuantity *row)
{
    guint witnesses = row->info.expected == RA_CLASS_DETERMINISTIC ? MIN(row->usable_count, 1)
                                                                   : row->usable_count;
    for (guint i = 0; i < witnesses; i++) {
        if (ra_quantity_within(row->usable[i]).sd > 0)
            return classify(row, RA_CLASS_NOISY, RA_BASIS_MEASURED, "it varies within a launch");
        if (i == 0 && ra_quantity_launches_differ(row->usable[i]))
            return classify(row, RA_CLASS_NOISY, RA_BASIS_MEASURED, "it varies between rounds");
    }
    return false;
}

/* The launches that gave one value, from the first on. */
static guint count_identical(const RaVerdict *verdict, const RaAlignedQuantity *row, double *value)
{
    guint count = 0;
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *quantity = row->in_run[run];
        if (!quantity || verdict->is_copy[run])
            continue;
        guint launches = ra_quantity_launch_count(quantity);
        for (guint i = 0; i < MAX(launches, 1); i++, count++) {
            double next = launches > 0 ? ra_quantity_launch(quantity, i)->value : quantity->value;
            if (count > 0 && next != *value)
                return count;
            *value = next;
        }
    }
    return count;
}

static bool by_repetition(const RaVerdict *verdict, RaAlignedQuantity *row)
{
    double value = NAN;
    guint count = count_identical(verdict, row, &value);
    /* What is expected to be noisy can tie for a while, as memory does: it must tie throughout. */
    if (row->info.expected == RA_CLASS_NOISY && row->abs_diff != 0)
        return false;
    count = MAX(count, row->pilots ? row->pilots->identical : 0);
    if (count < ENOUGH_LAUNCHES || !isfinite(value) ||
        (row->info.expected != RA_CLASS_DETERMINISTIC && ra_number_digits(value) < ENOUGH_DIGITS))
        return false;
    /* The first launch sets the value, and each of the others could have differed from it. */
    double bound = 1 - pow(0.05, 1.0 / (count - 1));
    return classify(row, RA_CLASS_DETERMINISTIC, RA_BASIS_MEASURED,
                    ra_verdict_printf(verdict,
                                      "identical in %u launches, so at most %s of launches could "
                                      "differ (95%% bound)",
                                      count, ra_number_percent(ra_number_round_up(bound, 2)).text));
}

static bool by_arms(G_GNUC_UNUSED const RaVerdict *verdict, RaAlignedQuantity *row)
{
    if (!row->arms.derivation)
        return false;
    const RaAlignedQuantity *arm =
        row->arms.candidate->class == RA_CLASS_NOISY ? row->arms.candidate : row->arms.reference;
    return classify(row, arm->class, arm->basis, "it follows its arms");
}

static bool by_expectation(const RaVerdict *verdict, RaAlignedQuantity *row)
{
    RaQuantityInfo info = row->info;
    if (!info.expected)
        return false;
    const char *noun = ra_kind_traits(info.kind)->noun;
    const char *evidence = "known from its file's format";
    if (info.kind == RA_KIND_SCORE)
        evidence = info.expected == RA_CLASS_NOISY ? "a score from sampled decoding"
                                                   : "a score, with no sign of sampling";
    else if (info.expected == ra_kind_traits(info.kind)->expected)
        evidence = ra_verdict_printf(verdict, "usual for %s", noun);
    return classify(row, info.expected, RA_BASIS_EXPECTED, evidence);
}

static bool by_assumption(G_GNUC_UNUSED const RaVerdict *verdict, RaAlignedQuantity *row)
{
    bool differs = row->abs_diff > 0 || ra_aligned_launches_differ(row);
    return differs ? classify(row, RA_CLASS_NOISY, RA_BASIS_ASSUMED,
                              "an unknown name whose values differ")
                   : classify(row, RA_CLASS_DETERMINISTIC, RA_BASIS_ASSUMED,
                              "an unknown name whose values are identical");
}

static RaBetter direction_from_arms(const RaArms *arms)
{
    RaBetter better = arms->candidate->info.better;
    if (arms->is_speedup)
        return RA_BETTER_HIGHER;
    if (!better || !arms->is_reversed)
        return better;
    return better == RA_BETTER_HIGHER ? RA_BETTER_LOWER : RA_BETTER_HIGHER;
}

static void classify_row(const RaVerdict *verdict, RaAlignedQuantity *row)
{
    static Classifier *const classifiers[] = {by_declaration, by_pilots, by_variation,
                                              by_repetition,  by_arms,   by_expectation,
                                              by_assumption};
    if (row->arms.derivation) {
        const RaAlignedQuantity *arm = row->arms.candidate;
        row->info.kind = arm->info.kind;
        row->info.expected = arm->info.expected;
        row->info.better =
            row->criteria.better ? row->criteria.better : direction_from_arms(&row->arms);
    }
    for (size_t i = 0; !classifiers[i](verdict, row); i++)
        g_assert(i + 1 < G_N_ELEMENTS(classifiers));
    if (row->class == RA_CLASS_DETERMINISTIC)
        ra_apply_rule_to_launches(row);
}

void ra_classify(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_arms_first(verdict);
    for (guint i = 0; i < rows->len; i++)
        classify_row(verdict, rows->pdata[i]);
}
