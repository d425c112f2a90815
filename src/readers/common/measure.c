#include "readers/common/measure.h"

#include "base/instant.h"

#include <math.h>

RaQuantity *ra_measure_quantity(RaRun *run, const RaRow *row, const char *const *path,
                                RaQuantityInfo info, GError **error)
{
    RaQuantity *quantity = ra_run_quantity(run, row, path, error);
    if (quantity)
        quantity->info = info;
    return quantity;
}

GArray *ra_samples_from_json(const cJSON *list)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(double));
    for (const cJSON *node = ra_json_first(list); node; node = node->next) {
        double sample = NAN;
        ra_json_number(node, &sample);
        g_array_append_val(samples, sample);
    }
    return samples;
}

bool ra_samples_match_mean(double mean, const GArray *samples)
{
    if (!samples || samples->len == 0)
        return false;
    RaWithin unused;
    double actual = ra_samples_mean(&g_array_index(samples, double, 0), samples->len, &unused);
    /* Accept samples that are not finite, so that they are stored and reported. */
    return !isfinite(actual) || fabs(actual - mean) <= 0.005 * fabs(mean);
}

RaLaunch *ra_measure_add_launch(RaQuantity *quantity, double mean, const GArray *samples)
{
    guint round = ra_quantity_next_round(quantity);
    /* With one launch, use the file's exact value. ra_run_finish() averages several launches. */
    quantity->value = mean;
    quantity->recorded = round == 0;
    if (!isfinite(mean) || !ra_samples_match_mean(mean, samples) || samples->len == 1)
        return ra_quantity_add_launch(quantity, round, &mean, 1);
    return ra_quantity_add_launch(quantity, round, &g_array_index(samples, double, 0),
                                  samples->len);
}

void ra_measure_add_failure(RaRun *run, const char *measurement, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ra_run_add_failure(run, (RaFailure){.measurement = measurement, .reason = reason});
}

void ra_measure_add_failed_share(RaRun *run, const char *measurement, double failed,
                                 double attempted, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool is_share = failed >= 1 && failed < attempted && attempted < 1e15;
    ra_run_add_failure(run, (RaFailure){.measurement = measurement,
                                        .reason = reason,
                                        .failed = is_share ? (guint64)ceil(failed) : 0,
                                        .attempted = is_share ? (guint64)attempted : 0});
}

void ra_measure_set_start(RaRun *run, const char *time)
{
    RaInstant start;
    RaInstant known;
    if (!ra_instant_parse(time, &start) ||
        (ra_instant_parse(run->started_at, &known) && known.earliest <= start.earliest))
        return;
    g_autofree char *iso_time = g_strdelimit(g_strdup(time), " ", 'T');
    run->started_at = ra_run_intern(run, iso_time);
}
