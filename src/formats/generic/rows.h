/* Sorts the records of a home-made table into rows. Records that agree in every key column are
 * repeats of one row. */
#pragma once

#include "formats/syntax/content.h"
#include "record/run.h"

/* What one record measured. */
typedef struct {
    const RaPlaced *record;
    cJSON *results;   /* an object, without the record's keys, indices and timestamps */
    const char *unit; /* or NULL */
    double index;     /* among the repeats, or 0 */
    char *text;       /* private: orders repeats that have no index */
} RaReading;

typedef struct {
    const RaRow *row;   /* NULL in a table with no key columns */
    const char *metric; /* in a long table, or NULL */
    bool are_rounds;    /* the records are laid out as the rounds of a run record */
    GArray *readings;   /* RaReading, in an order that does not depend on the file's */
} RaRowGroup;

typedef struct {
    RaRun *run;
    const char *table;
    const RaRow *parent; /* the row that holds this table, or NULL */
    char **keys;         /* the columns that the user named, or NULL */
} RaRowsTarget;

/* An array that owns its RaRowGroup and borrows from `records`, an array of RaPlaced. Adds the
 * failures that records tell of. Fails where it cannot tell a setting from a result. */
GPtrArray *ra_rows_group(const RaRowsTarget *target, const GArray *records,
                         GError **error) RA_MUST_CHECK;
