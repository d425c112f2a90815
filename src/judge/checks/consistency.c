/* Records that contradict themselves. The figures are still taken as recorded. */
#include "judge/modes/steps.h"

#include "base/instant.h"
#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>

#define CODE "inconsistent_record"

/* A score may be a percentage or a fraction, and may be rounded or cut to its last digit. */
static bool agrees_with(double score, double share)
{
    double step = fmax(0.999 * ra_number_resolution(score), 1e-6 * fabs(score));
    double fraction_step = fmin(step, 0.05); /* a score of 1 is not 3 of 4, rounded */
    return share <= 1 && (fabs(100 * share - score) < step || fabs(share - score) < fraction_step);
}

/* For SCORE.by_category.NAME.KEY, the score SCORE.KEY that the categories divide. */
static const RaQuantity *whole_of(const RaRun *run, const RaQuantity *part, const char **grouping)
{
    guint depth = g_strv_length((char **)part->key.path);
    *grouping = depth >= 3 ? part->key.path[depth - 3] : "";
    if (!g_str_has_prefix(*grouping, "by_") && !g_str_has_prefix(*grouping, "per_") &&
        !g_str_equal(*grouping, "categories"))
        return NULL;
    g_autoptr(GString) test = g_string_new(NULL);
    for (guint i = 0; i + 3 < depth; i++)
        g_string_append_printf(test, "%s.", part->key.path[i]);
    const RaQuantity *whole =
        ra_run_find(run, part->key.row, g_string_append(test, part->key.path[depth - 1])->str);
    return whole && !isnan(whole->total) ? whole : NULL;
}

typedef struct {
    const RaQuantity *whole;
    double passed;
    double total;
} Sum;

static void check_categories(RaVerdict *verdict, guint index)
{
    const RaRun *run = verdict->runs[index];
    const char *label = ra_verdict_run_label(verdict, index);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_grouping =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *score = run->quantities->pdata[i];
        if (isnan(score->passed + score->total + score->value))
            continue;
        const char *grouping = NULL;
        const RaQuantity *whole = whole_of(run, score, &grouping);
        if (!whole)
            continue;
        g_autofree char *key = g_strdup_printf("%p %s", (const void *)whole, grouping);
        Sum *sum = g_hash_table_lookup(by_grouping, key);
        if (!sum) {
            sum = g_memdup2(&(Sum){whole, 0, 0}, sizeof(Sum));
            g_ptr_array_add(sums, sum);
            g_hash_table_insert(by_grouping, g_steal_pointer(&key), sum);
        }
        sum->passed += score->passed;
        sum->total += score->total;
    }
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        if (fabs(sum->passed - sum->whole->passed) > 1e-6 || sum->total != sum->whole->total)
            ra_verdict_add_finding(
                verdict, CODE, RA_PASS, NULL,
                "In %s, the categories of %s add up to %g of %g, but it counts %g of %g.", label,
                sum->whole->base_name, sum->passed, sum->total, sum->whole->passed,
                sum->whole->total);
    }
}

static bool is_not_its_rounds(const RaAlignedQuantity *row, guint run)
{
    const RaQuantity *quantity = row->in_run[run];
    guint count = quantity && quantity->recorded ? ra_quantity_launch_count(quantity) : 0;
    if (count < 2)
        return false;
    double slack = ra_number_resolution(quantity->value) + 1e-6 * fabs(quantity->value);
    guint below = 0;
    guint above = 0;
    for (guint i = 0; i < count; i++) {
        below += ra_quantity_launch(quantity, i)->value < quantity->value - slack;
        above += ra_quantity_launch(quantity, i)->value > quantity->value + slack;
    }
    return below == count || above == count;
}

static bool is_not_its_counts(const RaAlignedQuantity *row, guint run)
{
    const RaQuantity *score = row->in_run[run];
    return score && score->total > 0 && !isnan(score->passed + score->value) &&
           !agrees_with(score->value, score->passed / score->total);
}

/* Not every score is the mean of its items, so the first run must show that this one is. */
static bool is_not_its_items(const RaAlignedQuantity *row, guint run)
{
    const RaFlips *flips = row->flips;
    return flips && flips->run == run && flips->count > 0 && flips->unmatched == 0 &&
           flips->are_binary && row->in_run[0]->value == row->in_run[run]->value &&
           agrees_with(row->in_run[0]->value, flips->first_mean) &&
           !agrees_with(row->in_run[run]->value, flips->first_mean + flips->test.difference);
}

/* A gate takes its value from one and its test from the other, so there this cannot pass. */
static void check_figures(RaVerdict *verdict, guint run)
{
    static const struct {
        bool (*applies)(const RaAlignedQuantity *row, guint run);
        const char *claim;
    } checks[] = {
        {is_not_its_counts, "is not what its own passed and total give"},
        {is_not_its_items, "is not what its own items give"},
        {is_not_its_rounds, "lies outside the range of its own rounds"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        for (guint j = 0; j < verdict->rows->len; j++)
            if (checks[i].applies(verdict->rows->pdata[j], run))
                g_ptr_array_add(rows, verdict->rows->pdata[j]);
        if (rows->len > 0)
            ra_verdict_add_finding(
                verdict, CODE,
                verdict->mode == RA_GATE ? ra_fail_rows(rows, RA_INCOMPLETE) : RA_PASS, rows,
                "In %s, the result for %s %s.", ra_verdict_run_label(verdict, run),
                ra_phrase_rows(verdict, rows), checks[i].claim);
    }
}

static void check_run(RaVerdict *verdict, guint index)
{
    const RaRun *run = verdict->runs[index];
    const char *label = ra_verdict_run_label(verdict, index);
    check_categories(verdict, index);
    check_figures(verdict, index);

    RaInstant start;
    RaInstant finish;
    if (ra_instant_parse(run->started_at, &start) && ra_instant_parse(run->finished_at, &finish) &&
        finish.latest < start.earliest)
        ra_verdict_add_finding(verdict, CODE, RA_PASS, NULL, "%s finished before it started.",
                               label);
}

void ra_check_consistency(RaVerdict *verdict)
{
    for (guint run = 0; run < verdict->run_count; run++)
        check_run(verdict, run);
}
