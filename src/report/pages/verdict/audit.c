/* An audit in Markdown: a page that can be published as it is. */
#include "report/pages/verdict/layouts.h"

#include "report/charts/verdict.h"
#include "report/pages/verdict/answers.h"
#include "report/pages/verdict/parts.h"
#include "report/pages/verdict/sections/table.h"
#include "report/pages/verdict/suites.h"
#include "report/pages/verdict/table_notes.h"
#include "report/text/phrase.h"

#include <math.h>

static RaPageTable *add_empty_table(const RaVerdict *verdict, bool has_units, RaBlock *page)
{
    RaPageTable *table = ra_add_table(page, (RaColumn[]){{"quantity", RA_LEFT}, {0}});
    for (guint run = 0; run < verdict->run_count; run++)
        ra_add_column(table, verdict->run_labels[run], RA_RIGHT);
    ra_add_column(table, "abs diff", RA_RIGHT);
    ra_add_column(table, "rel diff", RA_RIGHT);
    ra_add_column(table, "pass", RA_LEFT);
    ra_add_column(table, "tolerance", RA_RIGHT);
    ra_add_column(table, "class", RA_LEFT);
    ra_add_column(table, "basis", RA_LEFT);
    ra_add_column(table, "outcome", RA_LEFT);
    if (has_units)
        ra_add_column(table, "unit", RA_LEFT);
    return table;
}

static void add_row(const RaVerdict *verdict, const RaAlignedQuantity *quantity, RaPageTable *table)
{
    ra_add_cell(table, quantity->short_name);
    for (guint run = 0; run < verdict->run_count; run++)
        ra_add_cell(table, ra_phrase_value(quantity->in_run[run]).text);
    if (isnan(quantity->abs_diff))
        ra_add_cell(table, "n/a");
    else
        ra_add_cell_printf(table, "%g", quantity->abs_diff);
    if (isfinite(quantity->rel_diff))
        ra_add_cell_printf(table, "%.3f%%", 100 * quantity->rel_diff);
    else
        ra_add_cell(table, "n/a");
    ra_add_cell(table, quantity->passes ? "yes" : "NO");
    ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
    ra_add_cell(table, ra_class_words[quantity->class]);
    ra_add_cell(table, ra_basis_words[quantity->class_evidence.basis]);
    ra_add_cell(table, ra_phrase_outcome(verdict, quantity).text);
}

static bool has_unit(const RaAlignedQuantity *quantity)
{
    return quantity->info.unit;
}

static void add_table(const RaVerdict *verdict, const GPtrArray *quantities, RaBlock *parent)
{
    g_autoptr(GPtrArray) with_units = ra_verdict_select(verdict, has_unit);
    RaPageTable *table = add_empty_table(verdict, with_units->len > 0, parent);
    for (guint i = 0; i < quantities->len; i++) {
        const RaAlignedQuantity *quantity = quantities->pdata[i];
        add_row(verdict, quantity, table);
        if (with_units->len > 0)
            ra_add_cell(table, has_unit(quantity) ? quantity->info.unit : "");
    }
}

static bool is_unfolded(const RaAlignedQuantity *quantity)
{
    return !ra_is_quiet_task(quantity);
}

static void add_quantities(const RaVerdict *verdict, RaBlock *page)
{
    g_autoptr(GPtrArray) unfolded = ra_verdict_select(verdict, is_unfolded);
    g_autoptr(GPtrArray) folded = ra_verdict_select(verdict, ra_is_quiet_task);
    if (unfolded->len > 0)
        add_table(verdict, unfolded, page);
    if (folded->len > 0) {
        RaBlock *details = ra_add_block(page, RA_BLOCK_DETAILS);
        ra_add_text(details, RA_PLAIN, "%s within noise or tolerance",
                    ra_phrase_count(folded->len, "task that is", "tasks that are").text);
        add_table(verdict, folded, details);
    }
    g_autoptr(GString) failing = g_string_new(NULL);
    for (guint i = 0; i < unfolded->len; i++) {
        const RaAlignedQuantity *quantity = unfolded->pdata[i];
        if (!quantity->passes)
            g_string_append(g_string_append(failing, failing->len > 0 ? ", " : ""),
                            quantity->short_name);
    }
    ra_add_paragraph(page, "Failing: %s", failing->len > 0 ? failing->str : "none");
    g_autoptr(GString) notes = g_string_new(NULL);
    g_string_printf(notes, "Rel diff is (max - min) divided by the %s value. ",
                    verdict->run_labels[0]);
    ra_append_table_notes(verdict, verdict->quantities->pdata, verdict->quantities->len, notes);
    ra_add_paragraph(page, "%s", g_strchomp(notes->str));
}

void ra_lay_out_audit(const RaVerdict *verdict, RaBlock *page)
{
    ra_add_title(page, ra_verdict_title(verdict));
    ra_add_method(verdict, page);
    ra_add_decision_text(verdict, ra_add_item(page, "Decision: "));
    ra_add_explanation(verdict, page);
    ra_add_suites(verdict, page);
    ra_add_chart(page, &ra_chart_differences, verdict);
    ra_add_chart(page, &ra_chart_rounds, verdict);
    if (verdict->quantities->len > 0)
        add_quantities(verdict, page);
    ra_add_answers(verdict, RA_FOR_MARKDOWN, page);
    ra_add_findings(verdict, page);
    ra_add_sections(verdict, 0, page);
}
