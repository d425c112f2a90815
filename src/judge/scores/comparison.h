/* The evidence about one suite from two runs: how each score changed, and the tasks pooled. */
#pragma once

#include "judge/core/verdict.h"
#include "judge/methods/scores/score_evidence.h"
#include "judge/methods/scores/worst_task.h"

typedef struct {
    guint earlier;
    guint later;
} RaRunPair;

/* One score, or several pooled. Values and margins are in the score's unit. */
typedef struct {
    RaAlignedQuantity *quantity; /* NULL if it is a pool */
    RaScoreEvidence evidence;    /* for a pool, the least that any task has */
    RaScoreChange change;
    double first_value; /* the scale: the value in the first of all the runs */
    double earlier_value;
    double later_value;
    double margin;            /* the tolerance */
    bool is_out_of_tolerance; /* in either direction */
    bool has_item_count;
    guint lower; /* the items whose outcome fell */
    guint higher;
    /* It is ranked against the flip rate of its suite, and against its own flips. The first finds
     * ten losses in a small task, and the second is not blinded by a noisy task. Their `change` is
     * NULL if the part is not tested on its own. */
    RaRankedTask by_suite;
    RaRankedTask by_itself;
} RaScorePart;

typedef struct {
    RaSuite *suite;
    RaRunPair runs;
    RaScorePart pool;
    const RaScorePart *other_total; /* the total, if the pool does not give its values; or NULL */
    GPtrArray *parts; /* an RaScorePart for each member and pooled task that both runs have */
} RaSuiteComparison;

/* NULL if the two runs share none of the suite's tasks. */
RaSuiteComparison *ra_compare_suite(const RaVerdict *verdict, RaSuite *suite, RaRunPair runs);
void ra_suite_comparison_free(RaSuiteComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSuiteComparison, ra_suite_comparison_free)

/* Adds `part` to a pool that starts as zero. Each value is a mean, weighted by items. */
void ra_pool_part(RaScorePart *pool, const RaScorePart *part, double item_weight);

/* Makes a pool or subtotal ready to be tested like a task. */
void ra_rank_pool(RaScorePart *pool);
