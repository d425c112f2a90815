/* Finds the quantities in nested JSON. A quantity's name is its path, joined with dots. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* A name that a record describes under "quantities". It is a quantity whatever it is called. */
typedef struct {
    const cJSON *description;
    const RaRow *row;     /* or NULL */
    const char *key;      /* its last key without the arm or the row's fields; or NULL */
    const char *arm;      /* or NULL */
    RaQuantity *quantity; /* set once it has been found among the results */
} RaDeclared;

typedef struct {
    RaRun *run;
    GHashTable *declared; /* name to RaDeclared, or NULL */
    char **keys;          /* the columns that identify a row, or NULL */
    bool is_home_made;    /* nothing in the file sets results apart from the rest */
    bool in_round;        /* the values are one launch's, not the run's */
    guint round;
} RaResultsTarget;

/* Reads an object or a list. Text, and numbers that are settings, go to the run's context. */
bool ra_results_read(const RaResultsTarget *target, const cJSON *results,
                     GError **error) RA_MUST_CHECK;

/* The same for some of an object's members, in order of key. */
bool ra_results_read_members(const RaResultsTarget *target, const GPtrArray *nodes,
                             GError **error) RA_MUST_CHECK;

/* The same for the rows of a table, as an array of RaPlaced. */
bool ra_results_read_records(const RaResultsTarget *target, const GArray *records,
                             GError **error) RA_MUST_CHECK;
