/* The sections of a Markdown report that tell of rows in groups. */
#include "report/sections.h"

#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>

/* What a row's line would say. Rows that say the same share a line. The verdict owns the text. */
typedef const char *Story(const RaVerdict *verdict, const RaComparison *row);

/* An array of arrays of rows, in order of first appearance. A NULL story leaves a row out. */
static GPtrArray *group_rows(const RaVerdict *verdict, Story *story)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_story = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < verdict->rows->len; i++) {
        const char *text = story(verdict, verdict->rows->pdata[i]);
        if (!text)
            continue;
        if (!g_hash_table_contains(by_story, text)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_story, (char *)text, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_story, text), verdict->rows->pdata[i]);
    }
    return groups;
}

/* Cells are kept as one text with tabs between them, which is also the group's story. */
static void add_cells(RaGrid *table, const char *cells)
{
    g_auto(GStrv) parts = g_strsplit(cells, "\t", -1);
    for (char **part = parts; *part; part++)
        ra_grid_cell(table, *part);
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

static const char *way_out_cells(const RaVerdict *verdict, const RaComparison *row)
{
    const RaWayOut *way = &row->way_out;
    const char *rounds =
        isnan(way->rounds_needed)
            ? "n/a\tn/a"
            : ra_verdict_printf(verdict, "%s\t%s to %s", ra_number_count(way->rounds_needed).text,
                                ra_number_count(way->rounds_range.low).text,
                                ra_number_count(way->rounds_range.high).text);
    const char *holds =
        isnan(way->could_hold)
            ? "n/a\tn/a"
            : ra_verdict_printf(verdict, "%s\t%s", ra_phrase_could_hold(verdict, way->could_hold),
                                ra_phrase_could_hold(verdict, way->could_hold_if_known));
    return ra_verdict_printf(verdict, "%s\t%s\t%s\t%s\t%s",
                             ra_number_percent(way->launch_noise.spread.sigma).text,
                             source_in_words(way->launch_noise.source),
                             ra_phrase_tolerance(verdict, &row->terms), rounds, holds);
}

static const char *way_out_story(const RaVerdict *verdict, const RaComparison *row)
{
    return row->outcome == RA_CAPABILITY_GAP && row->found.source
               ? ra_verdict_printf(verdict, "%s\t%s", row->family, way_out_cells(verdict, row))
               : NULL;
}

static const RaComparison *first_of(const void *group)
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
    g_autoptr(GPtrArray) groups = group_rows(verdict, way_out_story);
    if (groups->len == 0 || verdict->decision == RA_INCOMPARABLE)
        return;
    g_ptr_array_sort(groups, compare_rounds);
    ra_markup_heading(out, "The way out");
    g_autoptr(RaGrid) table = ra_grid_with(
        (const char *[]){"quantity", ">noise", "found in", ">tolerance", ">rounds needed",
                         ">95% range", ">could hold", ">if confirmed", NULL});
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const RaComparison *row = group->pdata[0];
        if (group->len == 1)
            ra_grid_cell(table, row->name);
        else
            ra_grid_printf(table, "%s (%u rows)", row->family, group->len);
        add_cells(table, way_out_cells(verdict, row));
    }
    ra_grid_write(table, out);
    ra_markup_paragraph(out, "Noise is a standard deviation. The rounds needed are those that each "
                             "run would take to meet "
                             "the tolerance, if nothing drifts between the runs. \"Could hold\" is "
                             "a tolerance that a whole "
                             "honest rerun passes 95% of the time, allowing for how little is "
                             "known about the noise; more "
                             "pilot runs bring it down towards the last column.");
}

static const char *class_story(const RaVerdict *verdict, const RaComparison *row)
{
    return ra_verdict_printf(verdict, "%s\t%s\t%s", ra_class_words[row->class],
                             ra_basis_words[row->basis], row->evidence);
}

static int compare_classes(const void *left, const void *right)
{
    const RaComparison *a = first_of(left);
    const RaComparison *b = first_of(right);
    return a->class != b->class ? (int)a->class - (int)b->class : (int)a->basis - (int)b->basis;
}

void ra_section_classes(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) groups = group_rows(verdict, class_story);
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
        add_cells(table, class_story(verdict, group->pdata[0]));
    }
    ra_grid_write(table, out);
}

static bool was_tested(const RaComparison *row)
{
    return !row->inside && row->allowed.source && row->outcome != RA_INCOMPARABLE;
}

void ra_section_noise(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, was_tested);
    if (rows->len == 0)
        return;
    ra_markup_paragraph(
        out,
        "Each noisy quantity that is out of tolerance was tested against the noise between runs. "
        "It "
        "counts as a real change when p, corrected for the number of quantities, is at most 0.01.");
    g_autoptr(RaGrid) table = ra_grid_with(
        (const char *[]){"quantity", ">difference", ">noise allowed", "from", ">p", NULL});
    bool any_assumed = false;
    for (guint i = 0; i < rows->len; i++) {
        const RaComparison *row = rows->pdata[i];
        any_assumed |= row->allowed.source == RA_NOISE_ASSUMED;
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, ra_phrase_difference(verdict, row));
        ra_grid_cell(table, ra_number_percent(row->allowed.spread.sigma).text);
        ra_grid_cell(table, source_in_words(row->allowed.source));
        ra_grid_printf(table, "%.2g", row->p);
    }
    ra_grid_write(table, out);
    if (any_assumed)
        ra_markup_paragraph(out, "Assumed noise is what is usual for the kind of quantity, or the "
                                 "spread inside the records "
                                 "if that is wider. It carries no guarantee either way; a policy "
                                 "frozen from pilot runs replaces it with a measurement.");
}
