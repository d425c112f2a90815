/* An audit or a gate on one screen: the decision, the reason, the next step, and the quantities and
 * findings that matter most. */
#include "report/pages/verdict/layouts.h"

#include "base/number.h"
#include "report/pages/verdict/answers.h"
#include "report/pages/verdict/parts.h"
#include "report/pages/verdict/suites.h"
#include "report/pages/verdict/table_notes.h"
#include "report/text/explain.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <math.h>

enum {
    MAX_ROWS = 10,
    MAX_FINDINGS = 4,
    MAX_RUNS = 3, /* with more runs, the table shows only the lowest and the highest value */
};

static int largest_change_first(const void *left, const void *right)
{
    double a = fmax(ra_aligned_change_size(*(RaAlignedQuantity *const *)left), 0);
    double b = fmax(ra_aligned_change_size(*(RaAlignedQuantity *const *)right), 0);
    return (a < b) - (a > b);
}

static bool is_shown_by_suite(const RaAlignedQuantity *quantity)
{
    return ra_is_quiet_task(quantity) ||
           (quantity->suite && quantity == quantity->suite->total && quantity->outcome == RA_PASS);
}

/* The quantities to show. If they do not all fit, those that simply passed are left out. If all of
 * them passed, the largest changes are shown. */
static GPtrArray *choose_rows(const RaVerdict *verdict)
{
    GPtrArray *rows = ra_quantities_by_urgency(verdict);
    if (rows->len <= MAX_ROWS)
        return rows;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (!is_shown_by_suite(rows->pdata[i]))
            rows->pdata[kept++] = rows->pdata[i];
    g_ptr_array_set_size(rows, (gint)kept);
    if (rows->len <= MAX_ROWS)
        return rows;
    guint notable = 0;
    while (notable < MAX_ROWS && ra_is_notable(rows->pdata[notable]))
        notable++;
    if (notable == 0)
        g_ptr_array_sort(rows, largest_change_first);
    g_ptr_array_set_size(rows, notable > 0 ? (gint)notable : MAX_ROWS / 2);
    return rows;
}

static void add_value_cells(const RaVerdict *verdict, const RaAlignedQuantity *quantity,
                            RaPageTable *table)
{
    if (verdict->run_count <= MAX_RUNS) {
        for (guint run = 0; run < verdict->run_count; run++)
            ra_add_cell(table, ra_phrase_value(quantity->in_run[run]).text);
        return;
    }
    RaInterval range = ra_sample_set_range(&quantity->samples, false);
    ra_add_cell(table, quantity->samples.count > 0 ? ra_phrase("%g", range.low).text : "n/a");
    ra_add_cell(table, quantity->samples.count > 0 ? ra_phrase("%g", range.high).text : "n/a");
}

static void add_table(const RaVerdict *verdict, const GPtrArray *rows, RaBlock *page)
{
    bool has_intervals = false;
    bool has_own_tolerances = false;
    const RaCriteria *defaults = &verdict->policy->defaults;
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *quantity = rows->pdata[i];
        has_intervals |= !isnan(quantity->test.interval.low);
        has_own_tolerances |= quantity->criteria.relative != defaults->relative ||
                              quantity->criteria.absolute != defaults->absolute;
    }
    RaPageTable *table = ra_add_table(page, (RaColumn[]){{"quantity", RA_LEFT}, {0}});
    bool shows_each_run = verdict->run_count <= MAX_RUNS;
    const char *const *titles =
        shows_each_run ? verdict->run_labels : (const char *[]){"lowest", "highest"};
    for (guint i = 0; i < (shows_each_run ? verdict->run_count : 2); i++)
        ra_add_column(table, titles[i], RA_RIGHT);
    ra_add_column(table, "change", RA_RIGHT);
    bool has_judged_change = ra_needs_judged_change(rows->pdata, rows->len);
    if (has_judged_change)
        ra_add_column(table, "judged change", RA_RIGHT | RA_OPTIONAL);
    if (has_intervals)
        ra_add_column(table, "interval", RA_RIGHT | RA_OPTIONAL);
    if (has_own_tolerances)
        ra_add_column(table, "tolerance", RA_RIGHT | RA_OPTIONAL);
    ra_add_column(table, "outcome", RA_LEFT);
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *quantity = rows->pdata[i];
        ra_add_cell(table, quantity->short_name);
        add_value_cells(verdict, quantity, table);
        ra_add_cell(table, ra_phrase_change_in_values(quantity).text);
        if (has_judged_change)
            ra_add_cell(table, ra_phrase_change(quantity).text);
        if (has_intervals)
            ra_add_cell(table, ra_phrase_interval(quantity).text);
        if (has_own_tolerances)
            ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
        ra_add_styled_cell(table, ra_decision_style(quantity->outcome),
                           ra_phrase_outcome(verdict, quantity).text);
    }
}

/* "Other quantities: 4 capability_gap, 26 reproduced." */
static void append_hidden_counts(const RaVerdict *verdict, const GPtrArray *rows, GString *out)
{
    guint hidden[RA_PASS + 1] = {0};
    for (guint i = 0; i < verdict->quantities->len; i++)
        hidden[((const RaAlignedQuantity *)verdict->quantities->pdata[i])->outcome]++;
    for (guint i = 0; i < rows->len; i++)
        hidden[((const RaAlignedQuantity *)rows->pdata[i])->outcome]--;
    if (verdict->mode == RA_GATE) { /* a gate calls both "regression" */
        hidden[RA_DIVERGED] += hidden[RA_SHIFTED];
        hidden[RA_SHIFTED] = 0;
    }
    const char *separator = "Other quantities:";
    for (RaDecision outcome = 0; outcome <= RA_PASS; outcome++) {
        if (hidden[outcome] == 0)
            continue;
        g_string_append_printf(out, "%s %s %s", separator, ra_number_count(hidden[outcome]).text,
                               ra_decision_word(verdict->mode, outcome));
        separator = ",";
    }
    g_string_append(out, ". ");
}

static void add_table_notes(const RaVerdict *verdict, const GPtrArray *rows, RaBlock *page)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    if (rows->len < verdict->quantities->len)
        append_hidden_counts(verdict, rows, notes);
    ra_append_table_notes(verdict, rows->pdata, rows->len, notes);
    if (notes->len > 0)
        ra_add_paragraph(page, "%s", g_strchomp(notes->str));
}

static void add_findings(const RaVerdict *verdict, RaBlock *page)
{
    guint first = ra_count_deciding_findings(verdict) > 0 ? 1 : 0; /* the reason already gave it */
    guint count = verdict->findings->len - first;
    if (count > 0)
        ra_add_heading(page, "Findings");
    for (guint i = 0; i < MIN(count, MAX_FINDINGS); i++)
        ra_add_finding(verdict->findings->pdata[first + i], page);
    if (count > MAX_FINDINGS)
        ra_add_item(page, "%s not shown.",
                    ra_phrase_count(count - MAX_FINDINGS, "more is", "more are").text);
}

void ra_lay_out_terminal(const RaVerdict *verdict, RaBlock *page)
{
    ra_add_explanation(verdict, ra_add_decision_banner(verdict, page));
    ra_add_suites(verdict, page);
    g_autoptr(GPtrArray) rows = choose_rows(verdict);
    if (rows->len > 0)
        add_table(verdict, rows, page);
    add_table_notes(verdict, rows, page);
    ra_add_answers(verdict, RA_FOR_TERMINAL, page);
    add_findings(verdict, page);
    ra_add_heading(page, "Inputs");
    if (verdict->run_count <= MAX_RUNS)
        ra_add_runs(verdict, page);
    else
        ra_add_item(page, "%u runs", verdict->run_count);
    ra_add_tolerance(verdict, page);
    ra_add_text(ra_add_block(page, RA_BLOCK_PARAGRAPH), RA_FAINT,
                "For the full report, use --format md or -o report.html.");
}
