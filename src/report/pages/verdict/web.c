/* An audit or a gate as a web page: the decision, the charts, every quantity, and the details. */
#include "report/pages/verdict/layouts.h"

#include "report/charts/verdict.h"
#include "report/pages/verdict/answers.h"
#include "report/pages/verdict/parts.h"
#include "report/pages/verdict/sections/table.h"
#include "report/pages/verdict/suites.h"
#include "report/pages/verdict/table_notes.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

/* The optional columns. One that would be empty is left out. */
typedef struct {
    bool judged_change;
    bool unit;
    bool interval;
    bool p;
} Columns;

static Columns choose_columns(const RaVerdict *verdict)
{
    Columns has = {.judged_change = ra_needs_judged_change(verdict->quantities->pdata,
                                                           verdict->quantities->len)};
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        has.unit = has.unit || (quantity->info.unit && *quantity->info.unit);
        has.interval = has.interval || *ra_phrase_interval(quantity).text;
        has.p = has.p || *ra_phrase_p(quantity).text;
    }
    return has;
}

static void add_row(const RaVerdict *verdict, const RaAlignedQuantity *quantity, Columns has,
                    RaPageTable *table)
{
    ra_add_cell(table, quantity->short_name);
    ra_add_cell(table, ra_phrase_change_in_values(quantity).text);
    ra_add_cell(table, ra_phrase_outcome(verdict, quantity).text);
    ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
    for (guint run = 0; run < verdict->run_count; run++)
        ra_add_cell(table, ra_phrase_value(quantity->in_run[run]).text);
    if (has.unit)
        ra_add_cell(table, quantity->info.unit ? quantity->info.unit : "");
    if (has.judged_change)
        ra_add_cell(table, ra_phrase_change(quantity).text);
    if (has.interval)
        ra_add_cell(table, ra_phrase_interval(quantity).text);
    if (has.p)
        ra_add_cell(table, ra_phrase_p(quantity).text);
    ra_add_cell(table, ra_class_words[quantity->class]);
}

static void add_quantities(const RaVerdict *verdict, RaBlock *section)
{
    ra_add_heading(section, "Quantities");
    RaPageTable *table = ra_add_table(section, (RaColumn[]){{"quantity", RA_LEFT},
                                                            {"change", RA_RIGHT},
                                                            {"outcome", RA_LEFT},
                                                            {"tolerance", RA_RIGHT},
                                                            {0}});
    for (guint run = 0; run < verdict->run_count; run++)
        ra_add_column(table, verdict->run_labels[run], RA_RIGHT);
    Columns has = choose_columns(verdict);
    if (has.unit)
        ra_add_column(table, "unit", RA_LEFT);
    if (has.judged_change)
        ra_add_column(table, "judged change", RA_RIGHT);
    if (has.interval)
        ra_add_column(table, "interval", RA_RIGHT);
    if (has.p)
        ra_add_column(table, "p", RA_RIGHT);
    ra_add_column(table, "class", RA_LEFT);
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    for (guint i = 0; i < sorted->len; i++)
        add_row(verdict, sorted->pdata[i], has, table);
    g_autoptr(GString) notes = g_string_new("A change is relative to the first run's value. ");
    ra_append_table_notes(verdict, sorted->pdata, sorted->len, notes);
    if (has.p)
        g_string_append(notes, "Each p is corrected for the number of quantities.");
    ra_add_paragraph(section, "%s", g_strchomp(notes->str));
}

void ra_lay_out_web(const RaVerdict *verdict, RaBlock *page)
{
    ra_add_explanation(verdict, ra_add_decision_banner(verdict, page));
    ra_add_suites(verdict, page);
    ra_add_method(verdict, page);
    ra_add_chart(page, &ra_chart_differences, verdict);
    ra_add_answers(verdict, RA_FOR_HTML, page);
    ra_add_findings(verdict, page);
    ra_add_chart(page, &ra_chart_rounds, verdict);
    RaBlock *section = ra_add_block(page, RA_BLOCK_SECTION);
    section->id = "quantities"; /* the page's script adds filters to this table */
    if (verdict->quantities->len > 0)
        add_quantities(verdict, section);
    ra_add_sections(verdict, 0, page);
}
