#pragma once

#include <stdbool.h>

/* The outcome for one quantity, or the decision for a whole verdict. The values run from most to
 * least severe, and the most severe one that applies wins. ra_decision_word() gives the word that
 * each command uses. */
typedef enum {
    RA_INCOMPARABLE,   /* the runs are not the same experiment */
    RA_DIVERGED,       /* a deterministic quantity changed */
    RA_SHIFTED,        /* a noisy quantity changed by more than noise explains */
    RA_INCOMPLETE,     /* evidence is missing */
    RA_CAPABILITY_GAP, /* the data show neither a change nor its absence */
    RA_PASS,
} RaDecision;

/* Whether a gate calls it a regression. */
static inline bool ra_is_change(RaDecision decision)
{
    return decision == RA_DIVERGED || decision == RA_SHIFTED;
}
