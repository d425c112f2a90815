/* For each undecided quantity of an audit: the rounds, or the tolerance, that would decide it. */
#include "report/pages/verdict/sections/sections.h"

#include "base/number.h"
#include "report/pages/verdict/sections/groups.h"
#include "report/text/phrase.h"

#include <math.h>
#include <string.h>

static bool is_undecided(const RaAlignedQuantity *quantity)
{
    return quantity->outcome == RA_CAPABILITY_GAP && quantity->test.noise_found.source;
}

/* As a float, so that estimates that differ only by rounding share a row. */
static float launch_noise(const RaAlignedQuantity *quantity)
{
    return (float)quantity->test.sample_size.launch_noise.spread.sigma;
}

static guint hash_quantity(const void *pointer)
{
    const RaAlignedQuantity *quantity = pointer;
    const RaSampleSize *size = &quantity->test.sample_size;
    /* NaN equals nothing, so these quantities form no groups and must not share one bucket. */
    if (isnan(size->rounds_needed + size->achievable_tolerance))
        return g_direct_hash(quantity);
    float sigma = launch_noise(quantity);
    guint bits = 0;
    memcpy(&bits, &sigma, sizeof bits);
    return g_direct_hash(quantity->family) ^ bits;
}

static gboolean need_the_same(const void *left, const void *right)
{
    const RaAlignedQuantity *a = left;
    const RaAlignedQuantity *b = right;
    return a == b ||
           (a->family == b->family && a->test.noise_found.source == b->test.noise_found.source &&
            a->criteria.relative == b->criteria.relative &&
            a->criteria.absolute == b->criteria.absolute &&
            a->test.sample_size.rounds_needed == b->test.sample_size.rounds_needed &&
            a->test.sample_size.achievable_tolerance == b->test.sample_size.achievable_tolerance &&
            launch_noise(a) == launch_noise(b));
}

static int fewest_rounds_first(const void *left, const void *right)
{
    double a = fmin(ra_first_in_group(left)->test.sample_size.rounds_needed, INFINITY);
    double b = fmin(ra_first_in_group(right)->test.sample_size.rounds_needed, INFINITY);
    return (a > b) - (a < b);
}

static void add_tolerance_cell(RaPageTable *table, double tolerance)
{
    if (isnan(tolerance))
        ra_add_cell(table, "n/a");
    else
        ra_add_cell(table, tolerance <= 10 ? ra_number_percent(tolerance).text : "over 1,000%");
}

static void add_row(RaPageTable *table, const GPtrArray *group)
{
    const RaAlignedQuantity *quantity = group->pdata[0];
    const RaSampleSize *size = &quantity->test.sample_size;
    if (group->len == 1)
        ra_add_cell(table, quantity->short_name);
    else
        ra_add_cell_printf(table, "%s (%u quantities)", quantity->family, group->len);
    ra_add_cell(table, ra_number_percent(size->launch_noise.spread.sigma).text);
    ra_add_cell(table, ra_phrase_noise_source(size->launch_noise.source));
    ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
    ra_add_cell(table,
                isfinite(size->rounds_needed) ? ra_number_count(size->rounds_needed).text : "n/a");
    if (isfinite(size->rounds_range.high))
        ra_add_cell_printf(table, "%s to %s", ra_number_count(size->rounds_range.low).text,
                           ra_number_count(size->rounds_range.high).text);
    else
        ra_add_cell(table, "n/a");
    add_tolerance_cell(table, size->achievable_tolerance);
    add_tolerance_cell(table, size->achievable_if_noise_known);
}

void ra_rounds_needed_section(const RaVerdict *verdict, RaBlock *parent)
{
    g_autoptr(GPtrArray) undecided = ra_verdict_select(verdict, is_undecided);
    if (undecided->len == 0 || verdict->decision == RA_INCOMPARABLE)
        return;
    g_autoptr(GPtrArray) groups = ra_group_quantities(undecided, hash_quantity, need_the_same);
    g_ptr_array_sort(groups, fewest_rounds_first);
    ra_add_heading(parent, "Rounds needed");
    RaPageTable *table =
        ra_add_table(parent, (RaColumn[]){{"quantity", RA_LEFT},
                                          {"noise", RA_RIGHT},
                                          {"estimated from", RA_LEFT},
                                          {"tolerance", RA_RIGHT},
                                          {"rounds needed", RA_RIGHT},
                                          {"95% range of rounds", RA_RIGHT},
                                          {"achievable tolerance", RA_RIGHT},
                                          {"achievable if noise were known", RA_RIGHT},
                                          {0}});
    for (guint i = 0; i < groups->len; i++)
        add_row(table, groups->pdata[i]);
    ra_add_paragraph(parent,
                     "Only quantities with a capability_gap are listed. Noise is the standard "
                     "deviation of one launch, or of one run if there are no "
                     "rounds. Rounds needed is how many each run must have for an unchanged "
                     "quantity to pass 95%% of the time, if there is no drift. Achievable "
                     "tolerance is how wide the tolerances must be, with no extra rounds, for all "
                     "noisy quantities to pass together 95%% of the time. It allows for "
                     "uncertainty in the noise, so pilot runs bring it closer to the last column.");
}
