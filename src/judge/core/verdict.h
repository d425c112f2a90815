/* The result of judging runs. Every report is a rendering of what this holds. */
#pragma once

#include "judge/core/quantity.h"

typedef struct {
    const char *code;
    const char *message;
    RaDecision effect; /* the decision can be no better than this */
    GPtrArray *rows;   /* the RaAlignedQuantity that it is about */
} RaFinding;

/* A context field that is not the same in all runs. */
typedef struct {
    const char *key;
    RaRole role;
    const char **values; /* one for each run, NULL where it is not recorded */
    bool blocks;
} RaDifference;

/* Whether two runs record different values, rather than one recording none. */
bool ra_difference_is_known(const RaDifference *difference, guint run_count);

typedef enum {
    RA_POLICY_NONE,
    RA_POLICY_NOT_FROZEN,
    RA_POLICY_FROZEN_BEFORE,
    RA_POLICY_FROZEN_AFTER,
    RA_POLICY_FROZEN_UNDATED, /* the runs do not say when they started */
    RA_POLICY_EDITED,
} RaPolicyState;

extern const char *const ra_policy_state_words[];

typedef enum { RA_AUDIT, RA_GATE } RaMode;

extern const char *const ra_mode_words[];

const char *ra_decision_word(RaMode mode, RaDecision decision);

/* What is to be judged. A gate takes two runs, the base and the head. */
typedef struct {
    RaMode mode;
    const RaRun *const *runs;
    guint run_count;
    const RaPolicy *policy;
    guint planned_rounds; /* if a gate looks at growing data, the most that it will get; or 0 */
    bool interleaved;     /* the user says so, for runs that have no "pairing" */
} RaJudgeInput;

/* One look of a gate at its rounds, and the share of the error rates that this look may spend. */
typedef struct {
    guint rounds; /* only the first so many count */
    guint planned;
    guint next; /* the number of rounds at the next look, or 0 after the last */
    double regression_alpha;
    double pass_alpha;
} RaLook;

/* It borrows the runs and the policy, which must outlive it. */
typedef struct {
    RaMode mode;
    const RaRun *const *runs;
    guint run_count;
    const RaPolicy *policy;
    RaLook look;
    RaPolicyState policy_state;
    bool paired;         /* the runs were interleaved */
    bool *is_copy;       /* for each run: it is an earlier one, given again */
    GPtrArray *rows;     /* RaAlignedQuantity, by name */
    GPtrArray *ignored;  /* RaAlignedQuantity that the policy leaves out */
    GArray *findings;    /* RaFinding */
    GArray *differences; /* RaDifference */

    RaDecision decision;
    bool established; /* for a good decision: the intervals fell inside, not only the values */
    const char *reason;
    const char *next_step;

    GStringChunk *strings;
} RaVerdict;

RaVerdict *ra_verdict_new(const RaJudgeInput *question);
void ra_verdict_free(RaVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaVerdict, ra_verdict_free)

/* Formats a string that lives as long as the verdict. */
const char *ra_verdict_printf(const RaVerdict *verdict, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Adds a finding about `rows`, which may be NULL. RA_PASS as `effect` means none. */
void ra_verdict_add_finding(RaVerdict *verdict, const char *code, RaDecision effect,
                            GPtrArray *rows, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The first finding with this code, or NULL. */
const RaFinding *ra_verdict_finding(const RaVerdict *verdict, const char *code);

/* Whether the runs as a whole are incomparable, so that no row means anything. */
bool ra_verdict_is_void(const RaVerdict *verdict);

typedef bool RaRowTest(const RaAlignedQuantity *row);

/* The rows for which `test` holds. The caller frees the array. */
GPtrArray *ra_verdict_select(const RaVerdict *verdict, RaRowTest *test);

/* How reports call a run: "run1", or "base". */
const char *ra_verdict_run_label(const RaVerdict *verdict, guint index);

typedef struct {
    guint deterministic;
    guint noisy;
    guint failing;
} RaCounts;

RaCounts ra_verdict_counts(const RaVerdict *verdict);

/* All rows, ignored ones too, with the delta and ratio rows last. The caller frees the array. */
GPtrArray *ra_verdict_arms_first(const RaVerdict *verdict);

/* The row with the largest change, among one or more. */
const RaAlignedQuantity *ra_widest_row(const GPtrArray *rows);
