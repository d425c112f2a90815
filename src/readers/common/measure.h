/* What the readers of all producers do alike: add quantities, launches, failures and times. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* A NULL-terminated path, for use within the enclosing block. */
#define RA_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Finds or adds a quantity, and gives it `meaning`, whose unit must be static. */
RaQuantity *ra_measure(RaRun *run, const RaRow *row, const char *const *path, RaQuantityInfo info,
                       GError **error) RA_MUST_CHECK;

/* Adds a launch after the quantity's last. `mean` is what the producer reports for it. `samples`
 * may be NULL, and are kept only if they are what the mean was taken from. */
RaLaunch *ra_measure_launch(RaQuantity *quantity, double mean, const GArray *samples);

/* The numbers in a JSON list, with NaN for anything else in it. Empty if it is no list. */
GArray *ra_measure_samples(const cJSON *list);

/* Whether `samples` give `mean`, but for rounding. */
bool ra_measure_agrees(double mean, const GArray *samples);

/* `measurement` may be NULL, when the failure is the whole run's. */
void ra_measure_failed(RaRun *run, const char *measurement, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Makes `time` the run's start, if it is an ISO 8601 time and the earliest so far. */
void ra_measure_started(RaRun *run, const char *time);
