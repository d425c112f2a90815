/* An audit as a page that can be published as it is. */
#include "report/pages/sections.h"

#include "judge/phrase.h"
#include "report/rows.h"

#include <math.h>

static void write_opening(const RaVerdict *verdict, GString *out)
{
    g_string_append(out, "# Reproducibility audit\n\n");
    ra_section_runs(verdict, out);
    g_string_append(out, "- Decision: ");
    ra_section_decision(verdict, out);
}

static bool has_unit(const RaAlignedQuantity *row)
{
    return row->info.unit;
}

static void add_row(const RaVerdict *verdict, const RaAlignedQuantity *row, RaGrid *table)
{
    ra_grid_cell(table, row->name);
    for (guint run = 0; run < verdict->run_count; run++)
        ra_value_cell(table, row->in_run[run]);
    if (isnan(row->abs_diff))
        ra_grid_cell(table, "n/a");
    else
        ra_grid_printf(table, "%g", row->abs_diff);
    if (isfinite(row->rel_diff))
        ra_grid_printf(table, "%.3f%%", 100 * row->rel_diff);
    else
        ra_grid_cell(table, "n/a");
    ra_grid_cell(table, row->pass ? "yes" : "NO");
    ra_grid_cell(table, ra_phrase_tolerance(verdict, &row->criteria));
    ra_grid_cell(table, ra_class_words[row->class]);
    ra_grid_cell(table, ra_basis_words[row->basis]);
    ra_grid_cell(table, ra_row_outcome(verdict, row));
}

static void write_table(const RaVerdict *verdict, GString *out)
{
    g_autoptr(RaGrid) table = ra_grid_new();
    ra_grid_column(table, "quantity", RA_LEFT);
    for (guint run = 0; run < verdict->run_count; run++)
        ra_grid_column(table, ra_verdict_run_label(verdict, run), RA_RIGHT);
    ra_grid_column(table, "abs diff", RA_RIGHT);
    ra_grid_column(table, "rel diff", RA_RIGHT);
    ra_grid_column(table, "pass", RA_LEFT);
    ra_grid_column(table, "tolerance", RA_RIGHT);
    ra_grid_column(table, "class", RA_LEFT);
    ra_grid_column(table, "basis", RA_LEFT);
    ra_grid_column(table, "outcome", RA_LEFT);
    g_autoptr(GPtrArray) with_units = ra_verdict_select(verdict, has_unit);
    if (with_units->len > 0)
        ra_grid_column(table, "unit", RA_LEFT);

    g_autoptr(GString) failing = g_string_new(NULL);
    bool has_delta = false;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        add_row(verdict, row, table);
        if (with_units->len > 0)
            ra_grid_cell(table, row->info.unit ? row->info.unit : "");
        has_delta |= row->arms.derivation == RA_DELTA;
        if (!row->pass)
            g_string_append(g_string_append(failing, failing->len > 0 ? ", " : "Failing: "),
                            row->name);
    }
    ra_grid_write(table, out);
    ra_markup_paragraph(out, failing->len > 0 ? failing->str : "Failing: none");
    ra_markup_paragraph(out, has_delta ? "Rel diff is (max - min) over the run1 value or, for a "
                                         "delta, over the run1 value of its reference arm."
                                       : "Rel diff is (max - min) over the run1 value.");
}

void ra_write_audit_page(const RaVerdict *verdict, const char *pictures, GString *out)
{
    write_opening(verdict, out);
    g_string_append(out, pictures);
    if (verdict->rows->len > 0)
        write_table(verdict, out);
    ra_section_way_out(verdict, out);
    ra_section_findings(verdict, out);
    ra_section_context(verdict, out);
    ra_section_flips(verdict, out);
    ra_section_conclusions(verdict, out);
    ra_section_evidence(verdict, out);
    ra_section_noise(verdict, out);
}
