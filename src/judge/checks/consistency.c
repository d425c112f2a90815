/* Reports records that contradict themselves. Their values are still compared as recorded. */
#include "judge/checks/checks.h"

#include "base/instant.h"
#include "base/number.h"
#include "record/names/vocabulary.h"

#include <math.h>

/* A score may be a percentage or a fraction, and its last digit may be rounded or truncated. */
static bool score_matches(double score, double fraction)
{
    double step = fmax(0.999 * ra_number_resolution(score), RA_FLOAT_ROUNDING * fabs(score));
    double fraction_step = fmin(step, 0.05); /* a score of 1 is not a rounded 3 of 4 */
    return fraction <= 1 &&
           (fabs(100 * fraction - score) < step || fabs(fraction - score) < fraction_step);
}

/* For the category score TASK.by_category.NAME.METRIC, finds the overall score TASK.METRIC, and
 * sets *grouping to "by_category". NULL if there is none. */
static const RaQuantity *find_overall_score(const RaRun *run, const RaQuantity *category,
                                            const char **grouping)
{
    const char *const *path = category->key.path;
    guint depth = g_strv_length((char **)path);
    *grouping = depth >= 3 ? path[depth - 3] : "";
    if (!ra_name_in(*grouping, RA_NAMES_CATEGORY_GROUP))
        return NULL;
    g_autofree const char **overall_path = g_memdup2(path, (depth - 1) * sizeof *path);
    overall_path[depth - 3] = path[depth - 1];
    overall_path[depth - 2] = NULL;
    g_autofree char *name =
        ra_key_name(&(RaKey){.path = overall_path, .arm = category->key.arm}, NULL);
    const RaQuantity *overall = ra_run_find(run, category->key.row, name);
    return overall && !isnan(overall->total) ? overall : NULL;
}

typedef struct {
    const RaQuantity *overall;
    double passed;
    double total;
} CategorySum;

static void check_categories(RaVerdict *verdict, guint index)
{
    const RaRun *run = verdict->runs[index];
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_grouping =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *score = run->quantities->pdata[i];
        if (isnan(score->passed + score->total + score->value))
            continue;
        const char *grouping = NULL;
        const RaQuantity *overall = find_overall_score(run, score, &grouping);
        if (!overall)
            continue;
        g_autofree char *key = g_strdup_printf("%p %s", (const void *)overall, grouping);
        CategorySum *sum = g_hash_table_lookup(by_grouping, key);
        if (!sum) {
            sum = g_memdup2(&(CategorySum){.overall = overall}, sizeof *sum);
            g_ptr_array_add(sums, sum);
            g_hash_table_insert(by_grouping, g_steal_pointer(&key), sum);
        }
        sum->passed += score->passed;
        sum->total += score->total;
    }
    for (guint i = 0; i < sums->len; i++) {
        const CategorySum *sum = sums->pdata[i];
        const RaQuantity *overall = sum->overall;
        if (fabs(sum->passed - overall->passed) > RA_FLOAT_ROUNDING || sum->total != overall->total)
            ra_verdict_add_finding(verdict, RA_FINDING_CATEGORIES_DISAGREE, NULL,
                                   RA_ARGS(ra_run_arg(verdict, index),
                                           ra_arg_text("name", overall->base_name),
                                           ra_arg_number("sum_passed", sum->passed),
                                           ra_arg_number("sum_total", sum->total),
                                           ra_arg_number("passed", overall->passed),
                                           ra_arg_number("total", overall->total)));
    }
}

static bool contradicts_rounds(const RaAlignedQuantity *quantity, guint run)
{
    const RaQuantity *measured = quantity->in_run[run];
    guint count = measured && measured->recorded ? ra_quantity_launch_count(measured) : 0;
    if (count < 2)
        return false;
    double rounding =
        ra_number_resolution(measured->value) + RA_FLOAT_ROUNDING * fabs(measured->value);
    guint below = 0;
    guint above = 0;
    for (guint i = 0; i < count; i++) {
        below += ra_quantity_launch(measured, i)->value < measured->value - rounding;
        above += ra_quantity_launch(measured, i)->value > measured->value + rounding;
    }
    return below == count || above == count;
}

static bool contradicts_counts(const RaAlignedQuantity *quantity, guint run)
{
    const RaQuantity *score = quantity->in_run[run];
    return score && score->total > 0 && !isnan(score->passed + score->value) &&
           !score_matches(score->value, score->passed / score->total);
}

/* Not every score is the mean of its items, so this applies only if it is so in the first run. */
static bool contradicts_items(const RaAlignedQuantity *quantity, guint run)
{
    const RaItemPairs *items = quantity->items;
    if (!items || quantity->items_run != run || items->count == 0 ||
        items->unmatched + items->unanswered > 0 || !items->are_binary)
        return false;
    double score = quantity->in_run[run]->value;
    return score == quantity->in_run[0]->value && score_matches(score, items->first_mean) &&
           !score_matches(score, items->first_mean + items->difference);
}

static void check_values(RaVerdict *verdict, guint run, bool fails_quantities)
{
    static const struct {
        bool (*applies)(const RaAlignedQuantity *quantity, guint run);
        RaFindingCode code;
    } checks[] = {
        {contradicts_counts, RA_FINDING_VALUE_CONTRADICTS_COUNTS},
        {contradicts_items, RA_FINDING_VALUE_CONTRADICTS_ITEMS},
        {contradicts_rounds, RA_FINDING_VALUE_CONTRADICTS_ROUNDS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(GPtrArray) quantities = g_ptr_array_new();
        for (guint j = 0; j < verdict->quantities->len; j++)
            if (checks[i].applies(verdict->quantities->pdata[j], run))
                g_ptr_array_add(quantities, verdict->quantities->pdata[j]);
        if (quantities->len == 0)
            continue;
        const RaArg *args = RA_ARGS(ra_run_arg(verdict, run));
        if (fails_quantities)
            ra_verdict_fail_quantities(verdict, checks[i].code, quantities, args);
        else
            ra_verdict_add_finding(verdict, checks[i].code, quantities, args)->severity =
                RA_SEVERITY_NOTE;
    }
}

static bool finished_before_start(const RaRun *run)
{
    RaInstant start;
    RaInstant finish;
    return ra_instant_parse(run->started_at, &start) &&
           ra_instant_parse(run->finished_at, &finish) && finish.latest < start.earliest;
}

void ra_check_consistency(RaVerdict *verdict, bool fails_quantities)
{
    for (guint run = 0; run < verdict->run_count; run++) {
        check_categories(verdict, run);
        check_values(verdict, run, fails_quantities);
        if (finished_before_start(verdict->runs[run]))
            ra_verdict_add_finding(verdict, RA_FINDING_FINISHED_BEFORE_START, NULL,
                                   RA_ARGS(ra_run_arg(verdict, run)));
    }
}
