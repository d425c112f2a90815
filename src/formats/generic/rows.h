/* Groups the records of a free-form table into rows. Records that agree in every key column are
 * repeats of one row. */
#pragma once

#include "formats/syntax/content.h"
#include "record/run.h"

/* The results of one record. */
typedef struct {
    const RaLocatedValue *record;
    cJSON *results;   /* an object, without the record's keys, indices and timestamps */
    const char *unit; /* or NULL */
    double index;     /* from the index columns, or 0 */
    char *text;       /* private: sorts repeats that have the same index */
} RaRepeat;

typedef struct {
    const RaRow *row;   /* NULL in a table with no key columns */
    const char *metric; /* in a long table, or NULL */
    bool are_rounds;    /* each record has a "results" object, like a round of a run record */
    GArray *repeats;    /* RaRepeat, sorted independently of the order in the file */
} RaRowGroup;

typedef struct {
    RaRun *run;
    const char *table;
    const RaRow *parent; /* the row that contains this table, or NULL */
    char **keys;         /* the columns that the user named with --key, or NULL */
} RaRowsTarget;

/* Returns a new array of RaRowGroup that borrows from `records`, an array of RaLocatedValue. Adds
 * to the run any failures that the records report. Fails if a column could be either a setting or a
 * result. */
GPtrArray *ra_rows_group(const RaRowsTarget *target, const GArray *records,
                         GError **error) RA_MUST_CHECK;
