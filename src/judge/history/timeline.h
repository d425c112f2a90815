/* The stored runs, sorted into setups and series. A series is one quantity's values in one setup.
 */
#pragma once

#include "judge/core/quantity.h"
#include "judge/history/setups.h"

typedef struct {
    const RaTimelineRun *run;
    double value;     /* finite */
    bool is_accepted; /* it is the first value after a change that the user accepted */
} RaSeriesValue;

typedef struct {
    const char *name;
    const RaSetup *setup;
    const RaQuantity *latest; /* as the newest stored run has it */
    const char *unit;         /* of all the values, or NULL */
    GArray *values;           /* RaSeriesValue, oldest first; never empty */
    bool is_in_head;
    bool is_retired; /* the user accepted a run after its last value */
} RaSeries;

typedef struct {
    GPtrArray *runs;           /* RaTimelineRun, oldest first, without those that are left out */
    GPtrArray *setups;         /* RaSetup, in the order of their first runs */
    GPtrArray *setup_keys;     /* the keys of the fields in which the setups differ, sorted */
    GPtrArray *series;         /* RaSeries; with a head, only those of its setup */
    const RaTimelineRun *head; /* the last of `runs`, or NULL. Its values are in no series */
    GPtrArray *findings;       /* RaFinding */
    bool may_split_further;    /* as in RaSetups */
    RaNaming *naming;
    GStringChunk *names;
} RaTimeline;

/* Arranges the runs that the store has read. `head` may be NULL. The arguments must outlive the
 * timeline. */
RaTimeline *ra_timeline_new(const RaStore *store, const RaRun *head, const RaPolicy *policy);
void ra_timeline_free(RaTimeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaTimeline, ra_timeline_free)

static inline const RaSeriesValue *ra_series_at(const RaSeries *series, guint index)
{
    return &g_array_index(series->values, RaSeriesValue, index);
}
