/* Writes a sealed policy, from an earlier one and from what pilot runs showed. */
#pragma once

#include "policy/policy.h"

/* What is to be frozen about one quantity. */
typedef struct {
    const char *name;
    bool exact;
    RaPilotNoise noise;
    double widen_to; /* a new relative tolerance, or NaN */
    const char *note;
} RaFreezeEntry;

typedef struct {
    const char *id;
    const char *started_at;
} RaPilot;

typedef struct {
    GArray *pilots;  /* RaPilot */
    GArray *entries; /* RaFreezeEntry */
} RaPilotStudy;

/* Sets the default tolerance, in the document too. `text` is as ra_fraction_parse() takes it. */
bool ra_policy_set_tolerance(RaPolicy *policy, const char *text, GError **error) RA_MUST_CHECK;

/* Appends the frozen policy. `study`, unless NULL, replaces the noise in `base`. A policy whose
 * seal still holds keeps its time; any other is frozen at `now`. */
void ra_policy_freeze(const RaPolicy *base, const RaPilotStudy *study, const char *now,
                      GString *out);
