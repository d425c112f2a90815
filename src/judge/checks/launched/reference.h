/* A KL divergence is measured against logits that are computed from a reference model. Another
 * processor rounds differently, so the same experiment can have logits with another hash. */
#pragma once

#include "judge/core/verdict.h"

/* Whether the context field `key` is the hash of reference logits that all runs computed from the
 * same model, corpus and settings. */
bool ra_is_recomputed_reference(const RaVerdict *verdict, const char *key);
