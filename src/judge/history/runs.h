/* Chooses the stored runs that count, and names their quantities. */
#pragma once

#include "policy/policy.h"
#include "store/store.h"

typedef struct RaSetup RaSetup;

typedef struct {
    const RaRun *run;
    const RaStoredRun *stored; /* NULL for a gate's head */
    const char **names;        /* of its quantities. Equal names are equal pointers */
    GPtrArray *marks;          /* RaMark */
    RaSetup *setup;
    guint position; /* among the runs of its setup */
} RaTimelineRun;

/* Where the chosen runs keep their names, and where to say what was left out. */
typedef struct {
    RaNaming *naming;
    GStringChunk *names;
    GPtrArray *findings;
} RaRunChoice;

/* An array that owns an RaTimelineRun for each run that the store has read and that counts, oldest
 * first, and then one for `head` unless that is NULL. */
GPtrArray *ra_choose_runs(const RaStore *store, const RaRun *head, const RaPolicy *policy,
                          const RaRunChoice *choice);

/* A table from each of the run's names to its RaQuantity. The caller frees it. */
GHashTable *ra_quantities_by_name(const RaTimelineRun *run);

/* Whether the run has a name that is in such a table. Runs that share none come from different
 * jobs.
 */
bool ra_has_any_name(const RaTimelineRun *run, GHashTable *by_name);
