#include "report/comparison/data.h"

#include "report/csv.h"

#include <math.h>

enum { VALUE_DIGITS = 15, ESTIMATE_DIGITS = 6 };

static void write_row(const RaComparison *comparison, const RaComparedQuantity *quantity,
                      guint system, GString *out)
{
    const RaSystemResult *result = &quantity->results[system];
    bool is_ranked = result->rank.best > 0;
    ra_csv_add_text(out, quantity->name);
    ra_csv_add_text(out, comparison->systems[system].name);
    ra_csv_add_number(out, result->value, VALUE_DIGITS);
    ra_csv_add_text(out, quantity->info.unit ? quantity->info.unit : "");
    ra_csv_add_number(out, result->interval.low, ESTIMATE_DIGITS);
    ra_csv_add_number(out, result->interval.high, ESTIMATE_DIGITS);
    ra_csv_add_number(out, result->change, ESTIMATE_DIGITS);
    ra_csv_add_number(out, result->change_interval.low, ESTIMATE_DIGITS);
    ra_csv_add_number(out, result->change_interval.high, ESTIMATE_DIGITS);
    ra_csv_add_number(out, is_ranked ? (double)result->rank.best : NAN, VALUE_DIGITS);
    ra_csv_add_number(out, is_ranked ? (double)result->rank.worst : NAN, VALUE_DIGITS);
    ra_csv_add_text(out, ra_better_words[quantity->info.better]);
    g_string_append_printf(out, "%s\n", ra_rank_basis_words[quantity->basis]);
}

void ra_comparison_write_csv(const RaComparison *comparison, GString *out)
{
    g_string_append(out, "quantity,system,value,unit,interval_low,interval_high,change,change_low,"
                         "change_high,rank_best,rank_worst,better,basis\n");
    for (guint i = 0; i < comparison->quantities->len; i++)
        for (guint system = 0; system < comparison->system_count; system++)
            write_row(comparison, comparison->quantities->pdata[i], system, out);
}
