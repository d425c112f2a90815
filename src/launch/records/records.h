/* Builds the record of each run from a study's journal. */
#pragma once

#include "launch/study.h"

/* One RaRun for each planned run, with the rounds that are complete so far. The study must have
 * begun. The array owns the runs. */
GPtrArray *ra_study_records(const RaStudy *study);
