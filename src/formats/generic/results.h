/* Finds the quantities in nested JSON. A quantity's name is its path, joined with dots. */
#pragma once

#include "base/json/json.h"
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
    bool is_free_form;    /* the file mixes results with settings and other data */
    bool in_round;        /* the values belong to the launch in `round`, not to the whole run */
    guint round;
} RaResultsTarget;

/* Reads an object or a list. Text, and numbers that are settings, go to the run's context. */
bool ra_results_read(const RaResultsTarget *target, const cJSON *results,
                     GError **error) RA_MUST_CHECK;

/* Like ra_results_read(), for some members of an object. `nodes` is sorted by key. */
bool ra_results_read_members(const RaResultsTarget *target, const GPtrArray *nodes,
                             GError **error) RA_MUST_CHECK;

/* Like ra_results_read(), for the rows of a table. `records` is an array of RaLocatedValue. */
bool ra_results_read_records(const RaResultsTarget *target, const GArray *records,
                             GError **error) RA_MUST_CHECK;
