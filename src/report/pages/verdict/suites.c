#include "report/pages/verdict/suites.h"

#include "base/number.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <math.h>

enum { MAX_ROWS = 8 };

bool ra_is_quiet_task(const RaAlignedQuantity *quantity)
{
    return ra_is_part_of_suite(quantity) && !ra_is_notable(quantity);
}

static int worst_first(const void *left, const void *right)
{
    return (int)(*(RaSuite *const *)left)->outcome - (int)(*(RaSuite *const *)right)->outcome;
}

static void add_row(const RaVerdict *verdict, const RaSuite *suite, RaPageTable *table)
{
    const RaPooledResult *pooled = &suite->pooled;
    double flip_rate = ra_suite_flip_rate(suite);
    ra_add_cell(table, suite->name);
    ra_add_cell(table, ra_number_count(suite->tasks->len).text);
    ra_add_cell(table, pooled->items > 0 ? ra_number_count(pooled->items).text : "n/a");
    ra_add_cell_printf(table, "%.4g", pooled->earlier_value);
    ra_add_cell_printf(table, "%.4g", pooled->later_value);
    ra_add_cell(table, ra_phrase_signed_percent(pooled->test.estimate).text);
    ra_add_cell(table, ra_phrase_range(pooled->test.interval).text);
    ra_add_cell(table, isnan(flip_rate) ? "n/a" : ra_number_percent(flip_rate).text);
    ra_add_styled_cell(table, ra_decision_style(suite->outcome),
                       ra_phrase("%s%s", ra_decision_word(verdict->mode, suite->outcome),
                                 ra_affects_decision(ra_suite_lead(suite)) ? "" : " (advisory)")
                           .text);
}

void ra_add_suites(const RaVerdict *verdict, RaBlock *parent)
{
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (guint i = 0; i < verdict->suites->len; i++) {
        RaSuite *suite = verdict->suites->pdata[i];
        if (ra_suite_has_parts(suite) && suite->is_judged)
            g_ptr_array_add(suites, suite);
    }
    if (suites->len == 0)
        return;
    g_ptr_array_sort(suites, worst_first);
    bool has_two_runs = verdict->run_count == 2;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"suite", RA_LEFT},
                                                           {"tasks", RA_RIGHT | RA_OPTIONAL},
                                                           {"items", RA_RIGHT | RA_OPTIONAL},
                                                           {0}});
    ra_add_column(table, has_two_runs ? verdict->run_labels[0] : "earlier", RA_RIGHT);
    ra_add_column(table, has_two_runs ? verdict->run_labels[1] : "later", RA_RIGHT);
    ra_add_column(table, "change", RA_RIGHT);
    ra_add_column(table, "interval", RA_RIGHT);
    ra_add_column(table, "flips", RA_RIGHT | RA_OPTIONAL);
    ra_add_column(table, "outcome", RA_LEFT);
    for (guint i = 0; i < MIN(suites->len, MAX_ROWS); i++)
        add_row(verdict, suites->pdata[i], table);
    RaBlock *note = ra_add_paragraph(
        parent, "A suite is judged as a whole and by its worst task. One task may be out of "
                "tolerance and pass, if chance would often move one of so many tasks that far.");
    if (!has_two_runs)
        ra_add_text(note, RA_PLAIN, " Each row shows the two runs that agree least.");
    if (suites->len > MAX_ROWS)
        ra_add_text(note, RA_PLAIN, " --format json has the %s.",
                    ra_phrase_count(suites->len - MAX_ROWS, "other suite", "other suites").text);
}
