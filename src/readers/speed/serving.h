/* The benchmarks of vLLM and SGLang, which share an ancestor: one flat record for each launch, with
 * its settings and its results side by side. */
#pragma once

#include "readers/common/cells.h"

/* Sets the fields that identify the launch in `record`. `columns` are the producer's own, besides
 * those that the two have in common. */
void ra_serving_identify(const cJSON *record, const RaMapping *columns, RaCells *cells);

/* How many of the record's requests failed, as far as it shows. */
double ra_serving_failed_requests(const cJSON *record);

/* Adds the record's results, and its failure if it has one, as a launch of `row`. */
bool ra_serving_read(const cJSON *record, const RaRow *row, RaRun *run,
                     GError **error) RA_MUST_CHECK;
