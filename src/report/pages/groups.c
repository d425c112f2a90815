/* The sections of a Markdown report that tell of rows in groups. */
#include "report/pages/sections.h"

#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>
#include <string.h>

/* Rows that `is_alike` share a line. `hash` must agree with it. */
typedef struct {
    RaRowTest *includes;
    GHashFunc hash;
    GEqualFunc is_alike;
} Grouping;

/* An array of arrays of rows, in order of first appearance. */
static GPtrArray *group_rows(const RaVerdict *verdict, Grouping grouping)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_row = g_hash_table_new(grouping.hash, grouping.is_alike);
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (grouping.includes && !grouping.includes(row))
            continue;
        GPtrArray *group = g_hash_table_lookup(by_row, row);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_row, row, group);
        }
        g_ptr_array_add(group, row);
    }
    return groups;
}

static const char *source_in_words(RaNoiseSource source)
{
    static const char *const words[] = {
        [RA_NOISE_NONE] = "nothing",
        [RA_NOISE_PAIRED_ROUNDS] = "interleaved rounds",
        [RA_NOISE_ROUNDS] = "rounds",
        [RA_NOISE_PILOTS] = "the pilots",
        [RA_NOISE_RUNS] = "the runs",
        [RA_NOISE_SIBLINGS] = "sibling rows",
        [RA_NOISE_RECORD] = "spread in the records",
        [RA_NOISE_ARMS] = "its arms",
        [RA_NOISE_ASSUMED] = "assumed",
    };
    return words[source];
}

static void add_way_out(RaGrid *table, const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    const RaSampleSize *way = &row->way_out;
    ra_grid_cell(table, ra_number_percent(way->launch_noise.spread.sigma).text);
    ra_grid_cell(table, source_in_words(way->launch_noise.source));
    ra_grid_cell(table, ra_phrase_tolerance(verdict, &row->criteria));
    ra_grid_cell(table,
                 isfinite(way->rounds_needed) ? ra_number_count(way->rounds_needed).text : "n/a");
    if (isfinite(way->rounds_range.high))
        ra_grid_printf(table, "%s to %s", ra_number_count(way->rounds_range.low).text,
                       ra_number_count(way->rounds_range.high).text);
    else
        ra_grid_cell(table, "n/a");
    ra_grid_cell(table, ra_phrase_could_hold(verdict, way->could_hold));
    ra_grid_cell(table, ra_phrase_could_hold(verdict, way->could_hold_if_known));
}

static bool has_way_out(const RaAlignedQuantity *row)
{
    return row->outcome == RA_CAPABILITY_GAP && row->found.source;
}

static guint hash_way_out(const void *pointer)
{
    const RaAlignedQuantity *row = pointer;
    /* Rows with no figure are alike to none, and must not all land in one bucket. */
    if (isnan(row->way_out.rounds_needed + row->way_out.could_hold))
        return g_direct_hash(row);
    float sigma = (float)row->way_out.launch_noise.spread.sigma;
    guint bits = 0;
    memcpy(&bits, &sigma, sizeof bits);
    return g_direct_hash(row->family) ^ bits;
}

static gboolean has_same_way_out(const void *left, const void *right)
{
    const RaAlignedQuantity *a = left;
    const RaAlignedQuantity *b = right;
    return a == b || (a->family == b->family && a->found.source == b->found.source &&
                      a->criteria.relative == b->criteria.relative &&
                      a->criteria.absolute == b->criteria.absolute &&
                      a->way_out.rounds_needed == b->way_out.rounds_needed &&
                      a->way_out.could_hold == b->way_out.could_hold &&
                      (float)a->way_out.launch_noise.spread.sigma ==
                          (float)b->way_out.launch_noise.spread.sigma);
}

static const RaAlignedQuantity *first_of(const void *group)
{
    return (*(const GPtrArray *const *)group)->pdata[0];
}

static int compare_rounds(const void *left, const void *right)
{
    double a = fmin(first_of(left)->way_out.rounds_needed, INFINITY);
    double b = fmin(first_of(right)->way_out.rounds_needed, INFINITY);
    return (a > b) - (a < b);
}

void ra_section_way_out(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) groups =
        group_rows(verdict, (Grouping){has_way_out, hash_way_out, has_same_way_out});
    if (groups->len == 0 || verdict->decision == RA_INCOMPARABLE)
        return;
    g_ptr_array_sort(groups, compare_rounds);
    ra_markup_heading(out, "The way out");
    g_autoptr(RaGrid) table = ra_grid_with(
        (const char *[]){"quantity", ">noise", "found in", ">tolerance", ">rounds needed",
                         ">95% range", ">could hold", ">if confirmed", NULL});
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const RaAlignedQuantity *row = group->pdata[0];
        if (group->len == 1)
            ra_grid_cell(table, row->name);
        else
            ra_grid_printf(table, "%s (%u rows)", row->family, group->len);
        add_way_out(table, verdict, row);
    }
    ra_grid_write(table, out);
    ra_markup_paragraph(
        out, "Noise is a standard deviation. The rounds needed are those that each run would take "
             "to meet the tolerance, if nothing drifts between the runs. \"Could hold\" is a "
             "tolerance that a whole honest rerun passes 95% of the time, allowing for how little "
             "is known about the noise; more pilot runs bring it down towards the last column.");
}

static guint hash_class(const void *row)
{
    return g_str_hash(((const RaAlignedQuantity *)row)->evidence);
}

static gboolean has_same_class(const void *left, const void *right)
{
    const RaAlignedQuantity *a = left;
    const RaAlignedQuantity *b = right;
    return a->class == b->class && a->basis == b->basis && g_str_equal(a->evidence, b->evidence);
}

static int compare_classes(const void *left, const void *right)
{
    const RaAlignedQuantity *a = first_of(left);
    const RaAlignedQuantity *b = first_of(right);
    return a->class != b->class ? (int)a->class - (int)b->class : (int)a->basis - (int)b->basis;
}

void ra_section_evidence(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) groups = group_rows(verdict, (Grouping){NULL, hash_class, has_same_class});
    if (groups->len == 0)
        return;
    g_ptr_array_sort(groups, compare_classes);
    RaCounts counts = ra_verdict_counts(verdict);
    ra_markup_heading(out, "Evidence");
    ra_markup_paragraph(
        out,
        ra_verdict_printf(verdict, "%s: %u deterministic and %u noisy.%s",
                          ra_phrase_count(verdict, verdict->rows->len, "quantity", "quantities"),
                          counts.deterministic, counts.noisy,
                          verdict->ignored->len == 0
                              ? ""
                              : ra_verdict_printf(verdict, " The policy ignores %s.",
                                                  ra_phrase_rows(verdict, verdict->ignored))));
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){">rows", "class", "basis", "because", NULL});
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        ra_grid_printf(table, "%u", group->len);
        const RaAlignedQuantity *row = group->pdata[0];
        ra_grid_cell(table, ra_class_words[row->class]);
        ra_grid_cell(table, ra_basis_words[row->basis]);
        ra_grid_cell(table, row->evidence);
    }
    ra_grid_write(table, out);
}

static bool was_tested(const RaAlignedQuantity *row)
{
    return !row->inside && row->allowed.source && row->outcome != RA_INCOMPARABLE;
}

void ra_section_noise(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, was_tested);
    if (rows->len == 0)
        return;
    ra_markup_paragraph(out,
                        "Each noisy quantity that is out of tolerance was tested against the noise "
                        "between runs. It counts as a real change when p, corrected for the number "
                        "of quantities, is at most 0.01.");
    g_autoptr(RaGrid) table = ra_grid_with(
        (const char *[]){"quantity", ">difference", ">noise allowed", "from", ">p", NULL});
    bool any_assumed = false;
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        any_assumed |= row->allowed.source == RA_NOISE_ASSUMED;
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, ra_phrase_difference(verdict, row));
        ra_grid_cell(table, ra_number_percent(row->allowed.spread.sigma).text);
        ra_grid_cell(table, source_in_words(row->allowed.source));
        ra_grid_printf(table, "%.2g", row->p);
    }
    ra_grid_write(table, out);
    if (any_assumed)
        ra_markup_paragraph(
            out, "Assumed noise is what is usual for the kind of quantity, or the spread inside "
                 "the records if that is wider. It carries no guarantee either way; a policy "
                 "frozen from pilot runs replaces it with a measurement.");
}
