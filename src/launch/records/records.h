/* The two halves of a side's record. */
#pragma once

#include "launch/study.h"

/* The results of all its tasks, named by model and arm, with deltas and ratios between the arms. */
void ra_records_add_results(const RaStudy *study, guint side, RaRun *run);

/* The machine, the software, the commands, the hashes, the logs and what went wrong. */
void ra_records_add_context(const RaStudy *study, guint side, RaRun *run);
