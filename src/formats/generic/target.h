/* Where the results of a JSON file go, and what is known about the file. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* A name that a record describes under "quantities". It is always read as a quantity, even if it
 * looks like a setting. */
typedef struct {
    const cJSON *description;
    const RaRow *row;     /* or NULL */
    const char *key;      /* the last key without the arm or the row's fields; or NULL */
    const char *arm;      /* or NULL */
    RaQuantity *quantity; /* set when the name is found among the results */
} RaDeclared;

/* Where the results go, and how to read them. */
typedef struct {
    RaRun *run;
    GHashTable *declared; /* name to RaDeclared, or NULL */
    char **keys;          /* the columns that identify a row, or NULL */
    RaItemOptions items;
    bool is_free_form; /* the file mixes results with settings and other data */
    bool is_record;    /* the file says that it is a run record, so less is guessed */
    bool in_round;     /* the values belong to the launch in `round`, not to the whole run */
    guint round;
} RaResultsTarget;

static inline RaResultsTarget ra_results_target(RaRun *run, const RaReadOptions *options)
{
    return (RaResultsTarget){.run = run, .keys = options->keys, .items = options->items};
}
