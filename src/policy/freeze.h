/* Freezes a policy: adds what pilot runs measured, the time, and the seal (a SHA-256 checksum). */
#pragma once

#include "policy/policy.h"
#include "record/context.h"

/* The context key under which a run records when the policy of its "policy_sha256" was frozen. */
#define RA_FROZEN_AT_KEY "schedule.policy_frozen_at"

/* What the pilot runs add to the policy for one quantity. */
typedef struct {
    const char *name;
    bool exact; /* whether to add an "exact" rule */
    RaPilotNoise noise;
    double widen_to; /* a wider relative tolerance to add as a rule, or NaN */
    const char *note;
} RaFreezeEntry;

typedef struct {
    const char *id;
    const char *started_at;
} RaPilot;

typedef struct {
    GArray *pilots;     /* RaPilot */
    GArray *entries;    /* RaFreezeEntry */
    GPtrArray *context; /* RaField: the hardware and workload on which the noise was measured */
    RaOutputFigures outputs;
} RaPilotStudy;

/* Sets the default tolerance from text such as "2%", and updates the policy's JSON and digest. */
bool ra_policy_set_tolerance(RaPolicy *policy, const char *text, GError **error) RA_MUST_CHECK;

/* A copy of the policy without its seal, and without the noise and rules from earlier pilot runs.
 * The caller frees it. */
RaPolicy *ra_policy_without_pilots(const RaPolicy *policy);

/* Appends the frozen policy to `out`, as JSON. `study` may be NULL. If the result still matches the
 * seal of `base`, it keeps its "frozen_at". Otherwise "frozen_at" becomes `now`. */
void ra_policy_freeze(const RaPolicy *base, const RaPilotStudy *study, const char *now,
                      GString *out);

/* Whether freezing the policy's terms at `time` gives `seal`. */
bool ra_policy_has_seal_at(const RaPolicy *policy, const char *time, const char *seal);
