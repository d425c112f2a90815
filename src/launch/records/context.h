/* Adds a run's context to its record: the machine, software, commands, hashes, logs and retries.
 *
 * A task's fields go under its record key. For example, the corpus hash of the measurement "ppl" is
 * workload.ppl.corpus_sha256, or workload.ppl.MODEL.ARM.corpus_sha256 in a plan with arms. */
#pragma once

#include "launch/study.h"

void ra_records_add_context(const RaStudy *study, guint run_index, RaRun *run);
