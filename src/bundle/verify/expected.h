/* What every report of a verdict must state: the decision, and for each quantity its values,
 * difference, tolerance and outcome. */
#pragma once

#include "judge/core/verdict.h"

/* The significant digits of an estimate in verdict.json and verdict.csv. */
enum { RA_EXPECTED_ESTIMATE_DIGITS = 6 };

typedef struct {
    const char *name;
    const RaAlignedQuantity *quantity; /* for the values, the differences and the tolerance */

    /* The rest depends on the statistical method, which a later version may correct. */
    const char *outcome;
    bool pass;
    bool is_advisory;
    bool is_improved;
    bool is_new;
    double estimate;         /* a gate's estimate of the change, or NaN */
    bool has_other_estimate; /* if set, `estimate` is the rounded one from verdict.json */
} RaExpectedRow;

/* It borrows the verdict, which must outlive it. */
typedef struct {
    const RaVerdict *verdict;
    const char *decision;
    const char *strength;  /* "observed" or "established" for a pass, and otherwise NULL */
    GPtrArray *run_labels; /* the titles of the value columns */
    GArray *rows;          /* RaExpectedRow */
} RaExpected;

RaExpected *ra_expected_new(const RaVerdict *verdict);
void ra_expected_free(RaExpected *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaExpected, ra_expected_free)

/* The verdict's values, differences and tolerances, with the decision, outcomes and estimates of
 * a published verdict.json. Returns NULL if `json` lacks any of those. */
RaExpected *ra_expected_as_published(const RaVerdict *verdict, const char *json);

/* The static copy of `word` if it is a decision in this mode, and otherwise NULL. */
const char *ra_expected_find_decision(RaMode mode, const char *word);

/* "pass (observed)" and "capability_gap (advisory)". The caller frees them. */
char *ra_expected_decision_text(const RaExpected *expected);
char *ra_expected_outcome_text(const RaExpectedRow *row);
