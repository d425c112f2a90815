/* Adds runs to a store. */
#pragma once

#include "record/run.h"

typedef struct {
    guint added;
    guint present;   /* they were in the store already */
    guint dated_now; /* of those added: they had no date */
} RaAdded;

/* Creates the folder if need be, and adds each RaRun that it lacks. A run's started_at must be NULL
 * or a date for ra_date_parse(). An undated run gets the current time. Each file appears whole or
 * not at all, so after a failure or a kill, the same call adds the rest. */
bool ra_store_add(const char *folder, const GPtrArray *runs, RaAdded *added,
                  GError **error) RA_MUST_CHECK;
