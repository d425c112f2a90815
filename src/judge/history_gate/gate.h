/* Is a run worse than the recent runs of a store? The verdict's base is a run that holds the recent
 * level of each series. docs/history.md gives the rules. */
#pragma once

#include "judge/core/verdict.h"
#include "judge/history/timeline.h"

typedef enum {
    RA_CAUGHT_BY_OWN_LIMIT,
    RA_CAUGHT_BY_PARTNER,     /* a quantity whose noise it follows did not get worse */
    RA_CAUGHT_BY_SHARED_LOSS, /* most quantities got worse */
} RaCaughtBy;

/* What the history says about one quantity of the head. */
typedef struct RaHistoryResult {
    const RaSeries *series;
    guint value_count; /* that were used */
    /* The worst value that is no regression by the quantity's own limit and tolerance. With no
     * known direction, it is on the head's side of the level. NaN if the history is too short. */
    double bound;
    bool is_inherited; /* the head is beyond the bound, but the newest stored run is as well */
    RaCaughtBy caught_by;
    const RaAlignedQuantity *partner; /* for RA_CAUGHT_BY_PARTNER */
    guint confirming_runs; /* how many of the newest stored values are beyond the bound too */
    const RaTimelineRun *outlier; /* the one run that makes the limit wide; or NULL */
} RaHistoryResult;

typedef struct RaHistoryGate {
    RaVerdict *verdict;
    RaTimeline *timeline;
    RaRun *base;
    const RaRun *runs[2];
    GHashTable *results; /* private: the base's RaQuantity to its RaHistoryResult */
} RaHistoryGate;

/* Whether older runs of the store would add nothing to the timeline of a gate. */
bool ra_has_enough_history(const RaTimeline *timeline);

/* Takes the timeline, which must have a head, and the findings of the store. `input` gives the
 * policy, the title and the labels. */
RaHistoryGate *ra_history_gate(RaStore *store, RaTimeline *timeline, const RaJudgeInput *input);
void ra_history_gate_free(RaHistoryGate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaHistoryGate, ra_history_gate_free)

/* Whether the quantity regressed, and one more run could show that to be an outlier. */
bool ra_needs_confirming(const RaAlignedQuantity *quantity);
