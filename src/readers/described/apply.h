/* Reads records into a run as a reader description says. */
#pragma once

#include "description/description.h"
#include "record/run.h"

typedef struct RaDescribedReading RaDescribedReading;

/* The description and the run must outlive the reading. An entry of a user's
 * description that applies nowhere gets a note. */
RaDescribedReading *ra_described_reading_new(const RaDescription *description, bool is_users,
                                             RaRun *run);
void ra_described_reading_free(RaDescribedReading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaDescribedReading, ra_described_reading_free)

/* An RaRecordReader, whose `data` is the reading. */
bool ra_described_reading_add(const cJSON *record, void *data, GError **error) RA_MUST_CHECK;

/* Call this after the last record. Fails if a result that is not optional was in none of them. */
bool ra_described_reading_finish(RaDescribedReading *reading, GError **error) RA_MUST_CHECK;
