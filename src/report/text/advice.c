#include "report/text/advice.h"

#include "base/number.h"

#include <math.h>

enum { PRACTICAL_ROUNDS = 50 };

void ra_append_practical_tolerance(const RaAlignedQuantity *quantity, GString *out)
{
    /* The rounds that are needed fall with the square of the tolerance. */
    const RaAxis *axis = &quantity->samples.axis;
    double margin =
        axis->margin * sqrt(quantity->test.sample_size.rounds_needed / PRACTICAL_ROUNDS);
    g_string_append_printf(out, "%d rounds and ", PRACTICAL_ROUNDS);
    if (margin < fabs(axis->scale))
        g_string_append_printf(
            out, "a tolerance of about %s",
            ra_number_percent(ra_number_round_up(margin / fabs(axis->scale), 2)).text);
    else
        g_string_append_printf(out, "an absolute tolerance of about %g",
                               ra_number_round_up(margin, 2));
}
