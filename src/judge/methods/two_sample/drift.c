/* The test for a noisy quantity that has no interleaved rounds. The machine may have drifted
 * between the runs. More rounds do not average that out, so the test allows for run-to-run noise.
 */
#include "judge/methods/two_sample/test.h"

#include "judge/methods/shift.h"
#include "stats/distribution.h"

#include <math.h>

/* An interleaved run can also hold a quantity that was not measured in its rounds. If that
 * quantity's noise is only assumed, it may be too low. To keep the gate's error rate, a regression
 * then needs a p this small. */
#define ASSUMED_NOISE_ALPHA 1e-9

static bool applies(const RaTwoSamples *samples, G_GNUC_UNUSED const RaTestSettings *settings)
{
    return samples->class == RA_CLASS_NOISY;
}

/* The difference between base and head may be the change, so it is not used to estimate noise. */
static RaNoise noise_for_sample_size(const RaSampleSet *both, RaNoise allowed)
{
    double inside = ra_noise_within_runs(both);
    if (allowed.source != RA_NOISE_ASSUMED || inside == 0)
        return allowed;
    return (RaNoise){{inside, INFINITY}, RA_NOISE_WITHIN_RUN};
}

static double detectable_change(const RaTwoSamples *samples, RaSpread noise, double alpha)
{
    const RaAxis *axis = samples->axis;
    double change = (ra_t_critical(alpha, noise.df) + RA_POWER_MARGIN) * noise.sigma * G_SQRT2;
    if (axis->is_logarithmic)
        change = samples->info->better == RA_BETTER_HIGHER ? -expm1(-change) : expm1(change);
    return axis->scale != 0 && alpha > 0 ? fmax(change, axis->margin / fabs(axis->scale)) : NAN;
}

static void run(const RaTwoSamples *samples, const RaTestSettings *settings, RaTestResult *result)
{
    const RaSampleSet both = {(const RaQuantity *[]){samples->base, samples->head}, 2,
                              *samples->axis};
    /* With a known direction the test is one-sided, which halves the p. */
    double correction =
        MAX(settings->tested_count, 1) * (samples->info->better == RA_BETTER_UNKNOWN ? 1 : 0.5);
    const RaShiftOptions options = {.is_interleaved = settings->is_interleaved,
                                    .run_noise = samples->run_noise,
                                    .p_correction = correction};
    ra_test_shift(&both, &options, result);
    double alpha = settings->look.regression_alpha;
    if (settings->is_interleaved && result->noise_allowed.source == RA_NOISE_ASSUMED)
        alpha = fmin(alpha, ASSUMED_NOISE_ALPHA);
    bool is_significant = alpha > 0 && result->p <= alpha;
    bool is_worse = ra_head_is_worse(samples);

    result->name = "drift";
    result->p = is_worse ? result->p : 1;
    result->has_improved = !is_worse && !samples->is_within_tolerance && is_significant;
    result->is_within_tolerance = samples->is_within_tolerance || !is_worse;
    result->is_established = ra_interval_passes(samples, result->interval);
    if (!result->is_within_tolerance)
        result->outcome = is_significant ? RA_SHIFTED : RA_CAPABILITY_GAP;
    else if (!result->is_established && settings->is_interleaved)
        result->outcome = RA_CAPABILITY_GAP;

    result->sample_size.detectable =
        detectable_change(samples, result->noise_allowed.spread, alpha / correction);
    /* Interleaved runs did not measure this quantity in their rounds, so more would not help. */
    if (!settings->is_interleaved)
        result->noise_found = noise_for_sample_size(&both, result->noise_allowed);
}

const RaTwoSampleTest ra_drift_test = {.applies = applies, .run = run};
