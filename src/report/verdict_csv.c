/* Writes a verdict as CSV, with one line for each quantity. An absent number is an empty cell. */
#include "report/verdict_data.h"

#include "base/number.h"
#include "report/csv.h"

#include <math.h>

static void write_row(const RaVerdict *verdict, const RaAlignedQuantity *quantity, GString *out)
{
    ra_csv_add_text(out, quantity->name);
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *measured = quantity->in_run[run];
        if (measured && ra_quantity_is_finite(measured))
            g_string_append(out, ra_number_exact(measured->value).text);
        g_string_append_c(out, ',');
    }
    ra_csv_add_number(out, quantity->abs_diff, 12);
    ra_csv_add_number(out, quantity->rel_diff, 12);
    ra_csv_add_text(out, quantity->passes ? "true" : "false");
    ra_csv_add_text(out, ra_class_words[quantity->class]);
    ra_csv_add_text(out, ra_basis_words[quantity->class_evidence.basis]);
    ra_csv_add_text(out, ra_decision_word(verdict->mode, quantity->outcome));
    ra_csv_add_number(out, quantity->criteria.relative, 12);
    ra_csv_add_number(out, quantity->criteria.absolute, 12);
    ra_csv_add_number(out, quantity->test.estimate, 6);
    ra_csv_add_number(out, quantity->test.interval.low, 6);
    ra_csv_add_number(out, quantity->test.interval.high, 6);
    ra_csv_add_number(out, quantity->test.p, 6);
    ra_csv_add_number(out,
                      quantity->test.sample_size.launch_noise.source
                          ? quantity->test.sample_size.launch_noise.spread.sigma
                          : NAN,
                      6);
    ra_csv_add_number(out, quantity->test.sample_size.rounds_needed, 12);
    ra_csv_add_number(out, quantity->test.sample_size.achievable_tolerance, 6);
    g_string_append_printf(out, "%s\n", ra_decision_word(verdict->mode, verdict->decision));
}

void ra_verdict_write_csv(const RaVerdict *verdict, GString *out)
{
    g_string_append(out, "quantity,");
    for (guint run = 0; run < verdict->run_count; run++)
        ra_csv_add_text(out, verdict->run_labels[run]);
    g_string_append(out, "abs_diff,rel_diff,pass,class,basis,outcome,relative_tolerance,"
                         "absolute_tolerance,effect,interval_low,interval_high,p,noise,"
                         "rounds_needed,could_hold,decision\n");
    for (guint i = 0; i < verdict->quantities->len; i++)
        write_row(verdict, verdict->quantities->pdata[i], out);
}
