/* The gate for a noisy quantity whose runs were not interleaved. The machine may have drifted
 * between them, which no number of rounds averages out, so the test allows for run-to-run noise. */
#include "judge/modes/steps.h"

#include "judge/methods/noise.h"
#include "stats/distribution.h"

#include <math.h>

/* Interleaved runs are promised an error rate, which assumed noise keeps only this far out. */
#define BEYOND_DOUBT 1e-9

/* The difference between base and head may be the change, so it is no evidence about noise. */
static RaNoise noise_for_way_out(const RaAlignedQuantity *row)
{
    double inside = ra_noise_inside_records(row);
    if (row->allowed.source != RA_NOISE_ASSUMED || inside == 0)
        return row->allowed;
    return (RaNoise){{inside, INFINITY}, RA_NOISE_RECORD};
}

static double detectable_change(const RaAlignedQuantity *row, double alpha)
{
    RaSpread noise = row->allowed.spread;
    double reach = (ra_t_critical(alpha, noise.df) + RA_POWER_MARGIN) * noise.sigma * G_SQRT2;
    if (row->logarithmic)
        reach = row->info.better == RA_BETTER_HIGHER ? -expm1(-reach) : expm1(reach);
    return row->scale != 0 && alpha > 0 ? fmax(reach, ra_aligned_margin(row) / fabs(row->scale))
                                        : NAN;
}

void ra_gate_drift(const RaVerdict *verdict, RaAlignedQuantity *row, guint tested_count)
{
    double correction = MAX(tested_count, 1) * (row->info.better ? 0.5 : 1);
    double alpha = verdict->look.regression_alpha;
    ra_test_shift(verdict, row, correction);
    if (verdict->paired && row->allowed.source == RA_NOISE_ASSUMED)
        alpha = fmin(alpha, BEYOND_DOUBT);
    bool is_significant = alpha > 0 && row->p <= alpha;
    bool is_worse = ra_aligned_worsening(row, row->usable[1]->value - row->usable[0]->value) > 0;

    row->change.test = RA_TEST_DRIFT;
    row->change.detectable = detectable_change(row, alpha / correction);
    row->change.improved = !is_worse && !row->inside && is_significant;
    if (!verdict->paired) /* otherwise more rounds would not help: it has to be in them */
        row->found = noise_for_way_out(row);
    row->inside |= !is_worse;
    row->p = is_worse ? row->p : 1;
    row->established = ra_aligned_is_bounded(row);
    if (!row->inside)
        row->outcome = is_significant ? RA_SHIFTED : RA_CAPABILITY_GAP;
    else if (!row->established && (verdict->policy->requires_established || verdict->paired))
        row->outcome = RA_CAPABILITY_GAP;
}
