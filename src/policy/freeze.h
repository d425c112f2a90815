/* Writes a sealed policy, from an earlier one and from what pilot runs showed. */
#pragma once

#include "policy/policy.h"
#include "record/context.h"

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
    GArray *pilots;     /* RaPilot */
    GArray *entries;    /* RaFreezeEntry */
    GPtrArray *context; /* RaField: the hardware and workload that the noise belongs to */
} RaPilotStudy;

/* Sets the default tolerance, in the document too. `text` is as ra_fraction_parse() takes it. */
bool ra_policy_set_tolerance(RaPolicy *policy, const char *text, GError **error) RA_MUST_CHECK;

/* The policy without its seal and without all that earlier pilots put there. */
RaPolicy *ra_policy_without_pilots(const RaPolicy *policy);

/* Appends the frozen policy, with what `study` shows unless that is NULL. A policy whose
 * seal still holds keeps its time; any other is frozen at `now`. */
void ra_policy_freeze(const RaPolicy *base, const RaPilotStudy *study, const char *now,
                      GString *out);
