/* What the rounds of a record from `reproaudit run` do not show. Rounds leave out the warm-up, and
 * average the repeats within a launch. That suits timings, but every value of a deterministic
 * result counts. So the record also lists the extremes of such results over all launches. */
#pragma once

#include "record/run.h"

/* The context key of the list. */
#define RA_EXTREMES_KEY "schedule.extremes"

/* A value, and the log of the first launch that gave it. */
typedef struct {
    double value;
    const char *log; /* or NULL */
} RaExtreme;

typedef struct {
    const char *name; /* the base name of the quantity */
    RaExtreme lowest;
    RaExtreme highest;
    guint missing;    /* the launches that gave other results, and not this one */
    guint not_finite; /* the launches in which it was not finite */
} RaExtremes;

/* The extremes of no values: from infinity down to minus infinity. */
RaExtremes ra_extremes_empty(const char *name);

/* Widens the extremes to include the quantity's value and launches and, with `has_samples`, the
 * samples of its launches. */
void ra_extremes_add(RaExtremes *extremes, const RaQuantity *quantity, const char *log,
                     bool has_samples);

/* Stores an array of RaExtremes in the run's context, unless it is empty. */
void ra_extremes_store(RaRun *run, const GArray *list);

/* Gives a merged run the extremes over all the runs that it was merged from. */
void ra_extremes_merge(RaRun *merged, const RaRun *const *runs, guint count);

/* A new table from base name to the RaExtremes that the run stores. It owns their strings. */
GHashTable *ra_extremes_load(const RaRun *run);
