/* Adds a run's failures to its record: failed launches, tasks never launched, and faulty models. */
#pragma once

#include "launch/study.h"

void ra_records_add_failures(const RaStudy *study, guint run_index, RaRun *run);
