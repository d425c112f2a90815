/* Code shared by the readers for vLLM's and SGLang's serving benchmarks. Both write one flat record
 * for each launch, with settings and results mixed together. */
#pragma once

#include "readers/common/field_map.h"

/* Sets the fields that identify the launch in `record`. `columns` lists the members that are
 * specific to one benchmark. The members common to both are always read. */
void ra_serving_set_fields(const cJSON *record, const RaMapping *columns, RaFieldMap *fields);

/* Returns the number of failed requests that the record shows. */
double ra_serving_failed_requests(const cJSON *record);

/* Returns the number of requests that were sent, or NaN. */
double ra_serving_attempted_requests(const cJSON *record);

/* Adds the record's results, and its failure if it has one, as a launch of `row`. */
bool ra_serving_read(const cJSON *record, const RaRow *row, RaRun *run,
                     GError **error) RA_MUST_CHECK;
