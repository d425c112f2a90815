/* The few sentences at the top of every report of a verdict. */
#pragma once

#include "judge/core/verdict.h"

typedef struct {
    GString *reason;    /* why the decision is what it is */
    GString *next_step; /* what the reader can do about it */
} RaExplanation;

/* These fill in an empty explanation, for a decision that the quantities' outcomes made.
 * `deciding` holds the quantities whose outcome is the decision. */
void ra_explain_audit(const RaVerdict *verdict, const GPtrArray *deciding, RaExplanation *out);
void ra_explain_gate(const RaVerdict *verdict, const GPtrArray *deciding, RaExplanation *out);
void ra_explain_history_gate(const RaVerdict *verdict, const GPtrArray *deciding,
                             RaExplanation *out);
