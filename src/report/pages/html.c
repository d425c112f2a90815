/* A verdict as one HTML file: the decision, the charts, every quantity, and then the reasons. */
#include "report/pages/sections.h"

#include "base/xml.h"
#include "judge/phrase.h"
#include "report/charts/charts.h"
#include "report/html_markup.h"
#include "report/rows.h"

static void append_section(GString *out, const RaVerdict *verdict, RaRenderer *section)
{
    g_autoptr(GString) markdown = g_string_new(NULL);
    section(verdict, markdown);
    ra_html_from_markup(out, markdown->str);
}

static void write_opening(const RaVerdict *verdict, const char *title, GString *out)
{
    const char *decision = ra_decision_word(verdict->mode, verdict->decision);
    g_string_append_printf(out, "<header class=\"%s\">\n<p class=\"kind\">%s</p>\n<h1>%s", decision,
                           title, decision);
    if (verdict->decision == RA_PASS)
        g_string_append(out, verdict->established ? " (established)" : " (observed)");
    g_string_append(out, "</h1>\n<p id=\"reason\">");
    ra_xml_text(out, verdict->reason);
    g_string_append(out, "</p>\n<p id=\"next\"><b>Next step.</b> ");
    ra_xml_text(out, verdict->next_step);
    g_string_append(out, "</p>\n</header>\n");
}

static const char *unit_of(G_GNUC_UNUSED const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    return row->info.unit ? row->info.unit : "";
}

static const char *class_of(G_GNUC_UNUSED const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    return ra_class_words[row->class];
}

/* Those that follow the values. One that would be empty is left out. */
static const struct {
    const char *title;
    RaAlignment alignment;
    const char *(*cell)(const RaVerdict *verdict, const RaAlignedQuantity *row);
} columns[] = {
    {"unit", RA_LEFT, unit_of},
    {"interval", RA_RIGHT, ra_row_interval},
    {"p", RA_RIGHT, ra_row_p},
    {"class", RA_LEFT, class_of},
};

static void write_quantities(const RaVerdict *verdict, GString *out)
{
    if (verdict->rows->len == 0)
        return;
    g_autoptr(GPtrArray) rows = ra_rows_by_urgency(verdict);
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"quantity", ">change", "outcome", ">tolerance", NULL});
    for (guint run = 0; run < verdict->run_count; run++)
        ra_grid_column(table, ra_verdict_run_label(verdict, run), RA_RIGHT);
    bool is_shown[G_N_ELEMENTS(columns)] = {false};
    for (size_t j = 0; j < G_N_ELEMENTS(columns); j++) {
        for (guint i = 0; i < rows->len && !is_shown[j]; i++)
            is_shown[j] = *columns[j].cell(verdict, rows->pdata[i]);
        if (is_shown[j])
            ra_grid_column(table, columns[j].title, columns[j].alignment);
    }
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, ra_row_difference(verdict, row));
        ra_grid_cell(table, ra_row_outcome(verdict, row));
        ra_grid_cell(table, ra_phrase_tolerance(verdict, &row->criteria));
        for (guint run = 0; run < verdict->run_count; run++)
            ra_value_cell(table, row->in_run[run]);
        for (size_t j = 0; j < G_N_ELEMENTS(columns); j++)
            if (is_shown[j])
                ra_grid_cell(table, columns[j].cell(verdict, row));
    }
    ra_markup_heading(out, "Quantities");
    ra_grid_write(table, out);
    ra_markup_paragraph(out, "A change is a share of the first run's value or, for a delta, of its "
                             "reference arm's. A p is corrected for the number of quantities.");
}

void ra_render_html(const RaVerdict *verdict, GString *out)
{
    static RaRenderer *const sections[][8] = {
        [RA_AUDIT] = {ra_section_way_out, ra_section_context, ra_section_flips,
                      ra_section_conclusions, ra_section_evidence, ra_section_noise},
        [RA_GATE] = {ra_section_unresolved, ra_section_context, ra_section_flips,
                     ra_section_evidence},
    };
    bool is_gate = verdict->mode == RA_GATE;
    const char *title = is_gate ? "Gate" : "Reproducibility audit";
    ra_html_begin(out, ra_verdict_printf(verdict, "%s: %s", title,
                                         ra_decision_word(verdict->mode, verdict->decision)));
    write_opening(verdict, title, out);
    append_section(out, verdict, is_gate ? ra_section_gate_method : ra_section_runs);
    ra_chart_write_figure(&ra_chart_differences, verdict, out);
    append_section(out, verdict, ra_section_findings);
    ra_chart_write_figure(&ra_chart_rounds, verdict, out);
    g_string_append(out, "<section id=\"quantities\">\n");
    append_section(out, verdict, write_quantities);
    g_string_append(out, "</section>\n");
    for (RaRenderer *const *section = sections[verdict->mode]; *section; section++)
        append_section(out, verdict, *section);
    ra_html_end(out);
}
