/* The result of judging runs. Every report is a rendering of what this holds. */
#pragma once

#include "judge/comparison.h"

typedef struct {
    const char *code;
    const char *message;
    RaDecision effect; /* the decision can be no better than this */
    GPtrArray *rows;   /* the RaComparison that it is about */
} RaFinding;

/* A context field that is not the same in all runs. */
typedef struct {
    const char *key;
    RaRole role;
    const char **values; /* one for each run, NULL where it is not recorded */
    bool blocks;
} RaDifference;

typedef enum {
    RA_POLICY_NONE,
    RA_POLICY_NOT_FROZEN,
    RA_POLICY_FROZEN_BEFORE,
    RA_POLICY_FROZEN_AFTER,
    RA_POLICY_FROZEN_UNDATED, /* the runs do not say when they started */
    RA_POLICY_EDITED,
} RaPolicyState;

extern const char *const ra_policy_state_words[];

/* It borrows the runs and the policy, which must outlive it. */
typedef struct {
    const RaRun *const *runs;
    guint run_count;
    const RaPolicy *policy;
    RaPolicyState policy_state;
    bool paired;         /* the runs were interleaved */
    bool *is_copy;       /* for each run: it is an earlier one, given again */
    GPtrArray *rows;     /* RaComparison, by name */
    GPtrArray *ignored;  /* RaComparison that the policy leaves out */
    GArray *findings;    /* RaFinding */
    GArray *differences; /* RaDifference */

    RaDecision decision;
    bool established; /* for a good decision: the intervals fell inside, not only the values */
    const char *reason;
    const char *next_step;

    GStringChunk *strings;
} RaVerdict;

RaVerdict *ra_verdict_new(const RaRun *const *runs, guint run_count, const RaPolicy *policy);
void ra_verdict_free(RaVerdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaVerdict, ra_verdict_free)

/* Formats a string that lives as long as the verdict. */
const char *ra_verdict_printf(const RaVerdict *verdict, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Adds a finding about `rows`, which may be NULL. RA_REPRODUCED as `effect` means none. */
void ra_verdict_find(RaVerdict *verdict, const char *code, RaDecision effect, GPtrArray *rows,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The first finding with this code, or NULL. */
const RaFinding *ra_verdict_finding(const RaVerdict *verdict, const char *code);

typedef bool RaRowTest(const RaComparison *row);

/* The rows for which `test` holds. The caller frees the array. */
GPtrArray *ra_verdict_select(const RaVerdict *verdict, RaRowTest *test);

/* How reports call a run: "run1". */
const char *ra_verdict_run_label(const RaVerdict *verdict, guint index);

typedef struct {
    guint deterministic;
    guint noisy;
    guint failing;
} RaCounts;

RaCounts ra_verdict_counts(const RaVerdict *verdict);

/* All rows, ignored ones too, with the delta and ratio rows last. The caller frees the array. */
GPtrArray *ra_verdict_arms_first(const RaVerdict *verdict);

/* The row with the largest relative difference, among one or more. */
const RaComparison *ra_widest_row(const GPtrArray *rows);
