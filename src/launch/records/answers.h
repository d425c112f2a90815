/* Adds the generated answers of a run's launches to its record. */
#pragma once

#include "launch/study.h"

/* Every launch counts, also a warm-up. From the second on, the answers are labelled as repeats. */
void ra_records_add_answers(const RaStudy *study, guint run_index, RaRun *run);
