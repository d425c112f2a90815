/* The test for a deterministic quantity: its values are compared directly. */
#include "judge/methods/two_sample/test.h"

#include <math.h>

static bool applies(const RaTwoSamples *samples, G_GNUC_UNUSED const RaTestSettings *settings)
{
    return samples->class == RA_CLASS_DETERMINISTIC;
}

static bool uses_error_rate(G_GNUC_UNUSED const RaTwoSamples *samples)
{
    return false;
}

/* The head's worst launch counts, so that a mean cannot hide one bad launch. */
static double worst_head_value(const RaTwoSamples *samples)
{
    const RaQuantity *head = samples->head;
    RaBetter better = samples->info->better;
    double base = samples->base->value;
    double worst = head->value;
    guint launches = ra_quantity_launches_differ(head) ? ra_quantity_launch_count(head) : 0;
    for (guint i = 0; i < launches; i++) {
        double value = ra_quantity_launch(head, i)->value;
        if (ra_worsening(better, value - base) > ra_worsening(better, worst - base))
            worst = value;
    }
    return worst;
}

static void run(const RaTwoSamples *samples, G_GNUC_UNUSED const RaTestSettings *settings,
                RaTestResult *result)
{
    double base = samples->base->value;
    double head = worst_head_value(samples);
    bool is_close = ra_axis_allows(samples->axis, (RaInterval){fmin(base, head), fmax(base, head)});
    bool is_worse = ra_worsening(samples->info->better, head - base) > 0;
    result->name = "values";
    result->estimate = ra_axis_fraction(samples->axis, head - base);
    result->worst_launch = head == samples->head->value ? NAN : head;
    result->has_improved = !is_close && !is_worse;
    result->is_within_tolerance = is_close || !is_worse;
    result->outcome = result->is_within_tolerance ? RA_PASS : RA_DIVERGED;
}

const RaTwoSampleTest ra_values_test = {
    .applies = applies, .uses_error_rate = uses_error_rate, .run = run};
