/* reproaudit gate --history */
#pragma once

#include "cli/inputs.h"
#include "judge/history_gate/gate.h"

/* The gate borrows from the store and the head, so they are kept with it. */
typedef struct {
    RaStore *store;
    GPtrArray *heads;
    RaHistoryGate *gate;
} RaGatedHead;

void ra_gated_head_clear(RaGatedHead *gated);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaGatedHead, ra_gated_head_clear)

/* Judges the one path in `inputs` against the store in `folder`. `gated` starts zeroed. */
bool ra_gate_against_store(const char *folder, const RaInputs *inputs, char **context,
                           const RaPolicy *policy, RaGatedHead *gated,
                           GError **error) RA_MUST_CHECK;
