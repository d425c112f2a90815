/* Adds a run's status and failures to its record: failed launches, failures that a launch's output
 * reports, retries that could hide a fault, tasks never launched, and faulty models. */
#pragma once

#include "launch/study.h"

void ra_records_add_failures(const RaStudy *study, guint run_index, RaRun *run);
