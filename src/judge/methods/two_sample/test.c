#include "judge/methods/two_sample/test.h"

#include <math.h>

RaTestResult ra_two_sample_result(const RaTwoSamples *samples)
{
    RaTestResult result = ra_test_result_empty();
    result.estimate = ra_axis_fraction(samples->axis, samples->head->value - samples->base->value);
    return result;
}

bool ra_head_is_worse(const RaTwoSamples *samples)
{
    return ra_worsening(samples->info->better, samples->head->value - samples->base->value) > 0;
}

bool ra_interval_passes(const RaTwoSamples *samples, RaInterval interval)
{
    RaBetter better = samples->info->better;
    double worst = fmax(ra_worsening(better, interval.low), ra_worsening(better, interval.high));
    return worst * fabs(samples->axis->scale) <= samples->axis->margin;
}
