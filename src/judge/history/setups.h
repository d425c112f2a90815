/* Sorts runs into setups. A setup is the runs that share hardware and workload. */
#pragma once

#include "policy/policy.h"
#include "store/store.h"

typedef struct {
    GPtrArray *fields; /* RaField: all that its runs must agree on */
    GPtrArray *runs;   /* RaTimelineRun, oldest first */
    guint index;
} RaSetup;

typedef struct {
    const RaRun *run;
    const RaStoredRun *stored; /* NULL for a gate's head */
    const char **names;        /* of its quantities. Equal names are equal pointers */
    RaSetup *setup;
    guint position; /* among the runs of its setup */
} RaTimelineRun;

/* Sets the `setup` and `position` of each RaTimelineRun. Returns an array that owns the RaSetup, in
 * the order of their first runs. Adds the keys in which they differ to `differing_keys`, sorted. */
GPtrArray *ra_find_setups(const GPtrArray *runs, const RaNaming *naming, const RaPolicy *policy,
                          GPtrArray *differing_keys);

/* The setup's value for this key, or NULL. */
const char *ra_setup_value(const RaSetup *setup, const char *key);
