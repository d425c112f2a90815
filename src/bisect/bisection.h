/* The result of a bisection: its steps, and the commit or range that they point to. It holds names
 * and numbers, and report/bisect/ puts it into words. docs/bisect.md gives the method. */
#pragma once

#include "judge/core/verdict.h"

#define RA_BISECTION_SCHEMA "reproaudit.bisection/1"

/* Of a longer range, reports name only the first commit and the last. */
enum { RA_MAX_LISTED_CANDIDATES = 12 };

typedef enum {
    RA_STEP_ENDS,    /* the last commit against the first, in every quantity */
    RA_STEP_SEARCH,  /* a commit against the good end: which end is it like? */
    RA_STEP_CONFIRM, /* the answer against its parent */
    RA_STEP_BRANCH,  /* if the answer is a merge: the merged branch against the commit that it left
                      */
    RA_STEP_EARLIER, /* the answer's parent against the good end: was it worse already? */
} RaStepKind;

typedef enum {
    RA_STEP_GOOD,
    RA_STEP_BAD,
    RA_STEP_UNDECIDED,
    RA_STEP_NOT_BUILT,
    RA_STEP_NOT_MEASURED, /* a launch failed, or the results cannot be compared */
} RaStepOutcome;

/* The words in reports, indexed by the enums. */
extern const char *const ra_step_kind_words[];
extern const char *const ra_step_outcome_words[];

/* One gate between two commits. It owns its strings. */
typedef struct {
    RaStepKind kind;
    guint number; /* from 1 */
    char *base;
    char *head;
    double threshold; /* the relative tolerance of this step, or NaN for the user's own */

    RaStepOutcome outcome;
    double change; /* of the followed quantity, as a fraction; NaN if it has none */
    RaInterval interval;
    guint rounds;
    char *evidence; /* the study's folder or the build's log, relative to the output folder; or NULL
                     */
    char *error;    /* why it was not built or measured, or NULL */
} RaStep;

/* Why the answer is a range. */
typedef enum {
    RA_NO_RANGE,
    RA_RANGE_SKIPPED,     /* commits in it could not be built or measured */
    RA_RANGE_UNDECIDED,   /* their steps ran out of rounds */
    RA_RANGE_UNCONFIRMED, /* no commit is worse than its parent by enough */
} RaRangeCause;

typedef struct {
    const RaVerdict *ends; /* borrowed */
    GPtrArray *steps;      /* RaStep; the first is that of the ends */
    GHashTable *subjects;  /* the hash of each commit that reports name -> its subject */

    /* The rest is set only if the ends are a regression. */
    const RaAlignedQuantity *followed; /* in `ends`; NULL if generated answers are followed */
    bool breaks_only_bounds;           /* so there is no change to follow */
    const RaStep *confirmation;        /* of the first bad commit, which is its head; or NULL */
    GPtrArray *candidates;             /* hashes, oldest first; it owns them */
    RaRangeCause range_cause;
    GPtrArray *later;    /* the confirmation of each later commit that made it worse again */
    const RaStep *creep; /* shows that it was worse before, though no one commit is to blame */
} RaBisection;

RaBisection *ra_bisection_new(void);
void ra_bisection_free(RaBisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBisection, ra_bisection_free)

/* Appends a step that has no outcome yet. */
RaStep *ra_bisection_add_step(RaBisection *bisection, RaStepKind kind, const char *base,
                              const char *head);

/* Fills in a step from its gate. `name` is the followed quantity, or NULL. */
void ra_step_set_verdict(RaStep *step, const RaVerdict *verdict, const char *name);

/* That of the ends, except that a regression with no commit to blame is a capability_gap. */
RaDecision ra_bisection_decision(const RaBisection *bisection);

/* The other quantities that are worse between the ends. The caller frees the array. */
GPtrArray *ra_bisection_also_worse(const RaBisection *bisection);
