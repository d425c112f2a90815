/* Sorts runs into setups. A setup is the runs that share hardware and workload. */
#pragma once

#include "judge/history/runs.h"

struct RaSetup {
    GPtrArray *fields; /* RaField: all that its runs must agree on */
    GPtrArray *runs;   /* RaTimelineRun, oldest first */
    guint index;
};

typedef struct {
    GPtrArray *all;            /* RaSetup, in the order of their first runs */
    GPtrArray *differing_keys; /* of the fields in which they differ, sorted */
    /* A model or a setting changed, and older runs could show that its values take turns. */
    bool may_split_further;
} RaSetups;

/* Sets the `setup` and `position` of each RaTimelineRun. The caller frees both arrays. */
RaSetups ra_find_setups(const GPtrArray *runs, const RaNaming *naming, const RaPolicy *policy);

/* The setup's value for this key, or NULL. */
const char *ra_setup_value(const RaSetup *setup, const char *key);
