/* A gate in Markdown: a pull-request comment with the decision and the few quantities that matter.
 * Everything else is folded away. */
#include "report/pages/verdict/layouts.h"

#include "base/number.h"
#include "report/charts/verdict.h"
#include "report/pages/verdict/answers.h"
#include "report/pages/verdict/parts.h"
#include "report/pages/verdict/sections/table.h"
#include "report/pages/verdict/suites.h"
#include "report/pages/verdict/table_notes.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

enum {
    MAX_LEADING_ROWS = 10,
    ALWAYS_SHOWN_ROWS = 5, /* a gate with so few quantities shows them all unfolded */

    /* With the explanation, which has at most 16,000 bytes, these fit RA_MAX_GATE_BYTES. */
    MAX_LEADING_BYTES = 9000,
    MAX_SECTION_BYTES = 3500,
    MIN_ROW_BYTES = 32,
};

static void add_rows(const RaVerdict *verdict, void *const *quantities, guint count,
                     RaBlock *parent)
{
    bool has_judged_change = ra_needs_judged_change(quantities, count);
    RaPageTable *table =
        ra_add_table(parent, (RaColumn[]){{"quantity", RA_LEFT}, {"outcome", RA_LEFT}, {0}});
    ra_add_column(table, verdict->run_labels[0], RA_RIGHT);
    ra_add_column(table, verdict->run_labels[1], RA_RIGHT);
    ra_add_column(table, "change", RA_RIGHT);
    if (has_judged_change)
        ra_add_column(table, "judged change", RA_RIGHT);
    ra_add_column(table, "interval", RA_RIGHT);
    ra_add_column(table, "tolerance", RA_RIGHT);
    ra_add_column(table, "p", RA_RIGHT);
    ra_add_column(table, "judged by", RA_LEFT);
    for (guint i = 0; i < count; i++) {
        const RaAlignedQuantity *quantity = quantities[i];
        g_autofree char *test = g_strdup(quantity->test.name ? quantity->test.name : "");
        ra_add_cell(table, quantity->short_name);
        ra_add_cell(table, ra_phrase_outcome(verdict, quantity).text);
        ra_add_cell(table, ra_phrase_value(quantity->in_run[0]).text);
        ra_add_cell(table, ra_phrase_value(quantity->in_run[1]).text);
        ra_add_cell(table, ra_phrase_change_in_values(quantity).text);
        if (has_judged_change)
            ra_add_cell(table, ra_phrase_change(quantity).text);
        ra_add_cell(table, ra_phrase_interval(quantity).text);
        ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
        ra_add_cell(table, ra_phrase_p(quantity).text);
        ra_add_cell(table, g_strdelimit(test, "_", ' '));
    }
}

static void add_notes(const RaVerdict *verdict, void *const *quantities, guint count,
                      RaBlock *parent)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    ra_append_table_notes(verdict, quantities, count, notes);
    if (notes->len > 0)
        ra_add_paragraph(parent, "%s", g_strchomp(notes->str));
}

static guint count_leading_rows(const GPtrArray *sorted)
{
    guint count = 0;
    while (count < MIN(sorted->len, MAX_LEADING_ROWS) &&
           (ra_is_notable(sorted->pdata[count]) || sorted->len <= ALWAYS_SHOWN_ROWS))
        count++;
    return count;
}

void ra_lay_out_gate(const RaVerdict *verdict, RaBlock *page)
{
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    guint leading = count_leading_rows(sorted);
    guint others = sorted->len - leading;
    page->max_bytes = RA_MAX_GATE_BYTES;
    ra_add_explanation(verdict, ra_add_decision_banner(verdict, page));
    ra_add_suites(verdict, ra_add_limited_section(page, MAX_SECTION_BYTES));
    ra_add_chart(page, &ra_chart_differences, verdict);
    ra_add_chart(page, &ra_chart_rounds, verdict);
    if (leading > 0)
        add_rows(verdict, sorted->pdata, leading, ra_add_limited_section(page, MAX_LEADING_BYTES));
    add_notes(verdict, sorted->pdata, leading, page);
    ra_add_answers(verdict, RA_FOR_MARKDOWN, ra_add_limited_section(page, MAX_LEADING_BYTES));
    ra_add_findings(verdict, ra_add_limited_section(page, MAX_SECTION_BYTES));

    RaBlock *details = ra_add_block(page, RA_BLOCK_DETAILS);
    ra_add_text(details, RA_PLAIN, "Runs and method");
    if (others == 1)
        ra_add_text(details, RA_PLAIN, ", and the other quantity");
    else if (others > 1)
        ra_add_text(details, RA_PLAIN, ", and the other %s quantities",
                    ra_number_count(others).text);
    ra_add_method(verdict, ra_add_limited_section(details, MAX_SECTION_BYTES));
    ra_add_sections(verdict, MAX_SECTION_BYTES, details);
    if (others > 0) {
        RaBlock *rest = ra_add_limited_section(details, RA_MAX_GATE_BYTES);
        ra_add_heading(rest, leading > 0 ? "Other quantities" : "Quantities");
        add_notes(verdict, sorted->pdata + leading, others, rest);
        add_rows(verdict, sorted->pdata + leading, MIN(others, RA_MAX_GATE_BYTES / MIN_ROW_BYTES),
                 rest);
    }
}
