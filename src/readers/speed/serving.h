/* Code shared by the readers for vLLM's and SGLang's serving benchmarks. Both write one flat record
 * for each launch, with settings and results mixed together. */
#pragma once

#include "formats/answers/siblings.h"
#include "readers/common/field_map.h"

/* Sets the fields that identify the launch in `record`. `columns` lists the members that are
 * specific to one benchmark. The members common to both are always read. */
void ra_serving_set_fields(const cJSON *record, const RaMapping *columns, RaFieldMap *fields);

/* Returns the number of failed requests that the record shows. */
double ra_serving_failed_requests(const cJSON *record);

/* Returns the number of requests that were sent, or NaN. */
double ra_serving_attempted_requests(const cJSON *record);

/* The launches of one file. */
typedef struct {
    RaRun *run;
    RaAnswerSiblings *siblings;
    guint count; /* so far */
} RaLaunches;

/* Calls `read` for every record, with a RaLaunches as its data. */
bool ra_serving_read_each(RaSource *source, RaRecordReader *read, RaRun *run,
                          GError **error) RA_MUST_CHECK;

/* Adds the record's results, and its failure and texts if it has any, as a launch of `row`. */
bool ra_serving_read(const cJSON *record, const RaRow *row, RaLaunches *launches,
                     GError **error) RA_MUST_CHECK;
