/* Writes a verdict as CSV, with one line for each quantity. An absent number is an empty cell. */
#include "report/verdict_data.h"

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

static void write_text(GString *out, const char *text)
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

static void write_number(GString *out, double value, int digits)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.*g", digits, value + 0.0);
    g_string_append_c(out, ',');
}

static void write_row(const RaVerdict *verdict, const RaAlignedQuantity *quantity, GString *out)
{
    write_text(out, quantity->name);
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *measured = quantity->in_run[run];
        if (measured && ra_quantity_is_finite(measured))
            g_string_append(out, ra_number_exact(measured->value).text);
        g_string_append_c(out, ',');
    }
    write_number(out, quantity->abs_diff, 12);
    write_number(out, quantity->rel_diff, 12);
    write_text(out, quantity->passes ? "true" : "false");
    write_text(out, ra_class_words[quantity->class]);
    write_text(out, ra_basis_words[quantity->class_evidence.basis]);
    write_text(out, ra_decision_word(verdict->mode, quantity->outcome));
    write_number(out, quantity->criteria.relative, 12);
    write_number(out, quantity->criteria.absolute, 12);
    write_number(out, quantity->test.estimate, 6);
    write_number(out, quantity->test.interval.low, 6);
    write_number(out, quantity->test.interval.high, 6);
    write_number(out, quantity->test.p, 6);
    write_number(out,
                 quantity->test.sample_size.launch_noise.source
                     ? quantity->test.sample_size.launch_noise.spread.sigma
                     : NAN,
                 6);
    write_number(out, quantity->test.sample_size.rounds_needed, 12);
    write_number(out, quantity->test.sample_size.achievable_tolerance, 6);
    g_string_append_printf(out, "%s\n", ra_decision_word(verdict->mode, verdict->decision));
}

void ra_verdict_write_csv(const RaVerdict *verdict, GString *out)
{
    g_string_append(out, "quantity,");
    for (guint run = 0; run < verdict->run_count; run++)
        write_text(out, verdict->run_labels[run]);
    g_string_append(out, "abs_diff,rel_diff,pass,class,basis,outcome,relative_tolerance,"
                         "absolute_tolerance,effect,interval_low,interval_high,p,noise,"
                         "rounds_needed,could_hold,decision\n");
    for (guint i = 0; i < verdict->quantities->len; i++)
        write_row(verdict, verdict->quantities->pdata[i], out);
}
