/* Groups the records of a free-form table into rows. Records that agree in every key column are
 * repeats of one row. */
#pragma once

#include "formats/rows/split_record.h"

typedef struct {
    const RaRow *row;     /* NULL in a table with no key columns */
    const char *metric;   /* in a long table, or NULL */
    bool are_rounds;      /* each record has a "results" object, like a round of a run record */
    GArray *repeats;      /* RaRepeat, sorted independently of the order in the file */
    GHashTable *meanings; /* private: what the table's columns show about their results */
    const char *value;    /* private: the key of the result that a direction is about, or NULL */
} RaRowGroup;

/* Returns a new array of RaRowGroup that borrows from `records`, an array of RaLocatedValue. Adds
 * to the run any failures that the records report. Fails if a column could be either a setting or a
 * result. */
GPtrArray *ra_rows_group(const RaRowsTarget *target, const GArray *records,
                         GError **error) RA_MUST_CHECK;

/* Gives the group's quantities, which are those of the run from `first_quantity` on, what the table
 * states about them: a direction, a unit, or that they are passes and failures. */
void ra_row_group_describe(const RaRowGroup *group, RaRun *run, guint first_quantity);
