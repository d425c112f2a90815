/* One line for each quantity. A figure that is absent is an empty cell. */
#include "report/report.h"

#include "base/number.h"
#include "base/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/* A spreadsheet runs a cell that starts like a formula, and converts one that looks like a number
 * or a date. An apostrophe in front keeps either as text. */
static bool would_be_interpreted(const char *text)
{
    const char *start = text + strspn(text, " ");
    return *start &&
           (strchr("=+-@", *start) || start[strspn(start, "0123456789eE+-/:.,% ")] == '\0');
}

static void text_cell(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(would_be_interpreted(text) ? "'" : "");
    ra_text_append_visible(cell, text);
    if (!strpbrk(cell->str, ",;\" ")) {
        g_string_append_printf(out, "%s,", cell->str);
        return;
    }
    size_t start = out->len;
    size_t length = csv_write(NULL, 0, cell->str, cell->len);
    g_string_set_size(out, start + length);
    csv_write(out->str + start, length, cell->str, cell->len);
    g_string_append_c(out, ',');
}

static void number_cell(GString *out, double value, int digits)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.*g", digits, value + 0.0);
    g_string_append_c(out, ',');
}

static void write_row(const RaVerdict *verdict, const RaAlignedQuantity *row, GString *out)
{
    text_cell(out, row->name);
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *quantity = row->in_run[run];
        if (quantity && ra_quantity_is_finite(quantity))
            g_string_append(out, ra_number_exact(quantity->value).text);
        g_string_append_c(out, ',');
    }
    number_cell(out, row->abs_diff, 12);
    number_cell(out, row->rel_diff, 12);
    text_cell(out, row->pass ? "true" : "false");
    text_cell(out, ra_class_words[row->class]);
    text_cell(out, ra_basis_words[row->basis]);
    text_cell(out, ra_decision_word(verdict->mode, row->outcome));
    number_cell(out, row->criteria.relative, 12);
    number_cell(out, row->criteria.absolute, 12);
    number_cell(out, row->change.estimate, 6);
    number_cell(out, row->interval.low, 6);
    number_cell(out, row->interval.high, 6);
    number_cell(out, row->p, 6);
    number_cell(out,
                row->way_out.launch_noise.source ? row->way_out.launch_noise.spread.sigma : NAN, 6);
    number_cell(out, row->way_out.rounds_needed, 12);
    number_cell(out, row->way_out.could_hold, 6);
    g_string_append_printf(out, "%s\n", ra_decision_word(verdict->mode, verdict->decision));
}

void ra_render_csv(const RaVerdict *verdict, GString *out)
{
    g_string_append(out, "quantity,");
    for (guint run = 0; run < verdict->run_count; run++)
        text_cell(out, ra_verdict_run_label(verdict, run));
    g_string_append(out, "abs_diff,rel_diff,pass,class,basis,outcome,relative_tolerance,"
                         "absolute_tolerance,effect,interval_low,interval_high,p,noise,"
                         "rounds_needed,could_hold,decision\n");
    for (guint i = 0; i < verdict->rows->len; i++)
        write_row(verdict, verdict->rows->pdata[i], out);
}
