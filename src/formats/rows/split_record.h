/* Splits one record of a table into fields and results, by the roles of its columns. */
#pragma once

#include "formats/rows/columns.h"
#include "record/run.h"

typedef struct {
    RaRun *run;
    const char *table;
    const RaRow *parent; /* the row that contains this table, or NULL */
    char **keys;         /* the columns that the user named with --key, or NULL */
} RaRowsTarget;

/* The results of one record. */
typedef struct {
    const RaLocatedValue *record;
    cJSON *results;   /* an object, without the record's keys, indices and timestamps */
    const char *unit; /* or NULL */
    RaBetter better;  /* from a direction column */
    double index;     /* from the index columns, or 0 */
    char *text;       /* private: sorts repeats that have the same index */
} RaRepeat;

typedef struct {
    const RaRowsTarget *target;
    GArray *fields;     /* RaField, whose strings the run has interned */
    const char *metric; /* in a long table, or NULL */
    RaRepeat repeat;
    guint first_failure; /* the failures that the record reports, among those of the run */
    guint failure_count;
    bool is_left_out; /* it failed, and other repeats of its row did not */
} RaSplitRecord;

/* Adds to the run any failures that the record reports. */
RaSplitRecord ra_split_record(const RaRowsTarget *target, const RaColumnRoles *roles,
                              const RaLocatedValue *record);
void ra_split_record_clear(RaSplitRecord *split);

/* Adds the cell to the fields that identify the record, unless it is empty. */
void ra_split_add_field(RaSplitRecord *split, const RaInputColumn *column, const cJSON *cell);

/* The table and the line or index, for a failure. The caller frees it. */
char *ra_split_place(const RaSplitRecord *split);
