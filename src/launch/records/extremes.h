/* Adds to a record the extremes of its results over all launches. record/extremes.h says why. */
#pragma once

#include "launch/records/names.h"

/* Whether the warm-up exists to absorb this result: it is a speed or a duration. */
bool ra_result_is_timing(const RaQuantity *quantity);

/* The record must already have its results. */
void ra_records_add_extremes(const RaStudy *study, const RaResultNames *names, guint run_index,
                             RaRun *run);
