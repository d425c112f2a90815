/* Whether a rerun reproduced a published study: its results, and the conclusions that they support.
 * docs/rerun.md gives the rules. */
#pragma once

#include "judge/compare/comparison.h"

#define RA_RERUN_SCHEMA "reproaudit.rerun/1"

/* One execution of the plan. It has a verdict or a comparison. */
typedef struct {
    const RaRun *const *runs;
    const RaVerdict *verdict;
    const RaComparison *comparison;
} RaStudyResult;

typedef struct {
    RaStudyResult published;
    RaStudyResult repeated;
    guint run_count; /* of each */
    const RaPolicy *policy;
} RaRerunInput;

typedef enum {
    RA_CLAIM_ORDER,  /* one arm, side or system is ahead of another in a quantity */
    RA_CLAIM_GATE,   /* the gate's decision */
    RA_CLAIM_CHOICE, /* the system that a comparison chose */
} RaClaimKind;

/* A conclusion that the published study established. */
typedef struct {
    RaClaimKind kind;
    RaDecision outcome; /* RA_PASS if it held, and RA_CAPABILITY_GAP if the rerun cannot tell */

    /* For an order. The changes are the candidate's from the reference, as fractions. */
    const RaAlignedQuantity *quantity;
    const char *run; /* within which the two are arms, or NULL */
    const char *candidate;
    const char *reference;
    double published_change;
    double repeated_change;
} RaClaim;

/* Published runs and their repeats, which should all have the same results. */
typedef struct {
    const char *name; /* "base", "head" or a system; NULL for the runs of an audit */
    GPtrArray *runs;  /* the published ones are the first half */
    GPtrArray *labels;
    RaVerdict *audit;
} RaRunGroup;

/* It borrows everything in its input. */
typedef struct {
    RaRerunInput input;
    GArray *groups;      /* RaRunGroup */
    GArray *claims;      /* RaClaim */
    GPtrArray *hardware; /* the RaDifference that make it other hardware; empty on the same */
    RaDecision decision;
    bool has_nothing_to_judge;
} RaReproduction;

void ra_reproduction_free(RaReproduction *reproduction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaReproduction, ra_reproduction_free)

/* The mean of a quantity over the published runs of its group, or over their repeats. NaN if one of
 * them lacks it. */
double ra_group_value(const RaRunGroup *group, const RaAlignedQuantity *quantity, bool is_repeat);
