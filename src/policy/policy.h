/* The tolerances and rules by which runs are judged. docs/policy.md describes the file. */
#pragma once

#include "policy/criteria.h"
#include "stats/summary.h"

#define RA_POLICY_SCHEMA "reproaudit.policy/1"

typedef enum { RA_SEAL_NONE, RA_SEAL_INTACT, RA_SEAL_BROKEN } RaSeal;

typedef struct {
    const char *selector;  /* a glob, or one name */
    GPatternSpec *pattern; /* NULL for a name */
    RaCriteria terms;
    bool optional; /* it may match nothing */
} RaRule;

typedef enum { RA_PILOTS_OWN, RA_PILOTS_SIBLINGS, RA_PILOTS_ARMS } RaPilotSource;
extern const char *const ra_pilot_source_words[];

/* What the pilot runs showed of one quantity. */
typedef struct {
    RaSpread between_runs; /* the sd of its logarithm; no estimate if df is 0 */
    RaPilotSource source;
    guint identical; /* the number of launches if all gave one value, or 0 */
} RaPilotNoise;

/* Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    bool from_file;
    RaCriteria defaults;
    bool requires_established;
    GArray *rules;            /* RaRule; later ones override earlier ones */
    GHashTable *named;        /* a name to the GArray of indices of the rules that have it */
    GArray *globs;            /* the indices of the other rules */
    GPtrArray *must_match;    /* globs over context keys */
    GPtrArray *may_differ;    /* likewise */
    GHashTable *noise;        /* a name to RaPilotNoise */
    const cJSON *pilots;      /* a list of {id, started_at}, or NULL */
    const cJSON *measured_on; /* their hardware and workload, as context fields; or NULL */
    RaSeal seal;
    const char *frozen_at;
    char *sha256; /* of the content as it is now */
} RaPolicy;

/* The policy that applies when none is given. */
RaPolicy *ra_policy_default(void);

/* The error gives the place and the cause, but not the file. A broken seal is no error here. */
RaPolicy *ra_policy_parse(const char *text, GError **error) RA_MUST_CHECK;

void ra_policy_free(RaPolicy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPolicy, ra_policy_free)

/* Whether `document` is meant as a policy, rather than as a run. */
bool ra_policy_recognise(const cJSON *document);

/* The terms for a quantity. Sets matched[i], if given, for each rule i that applies. */
RaCriteria ra_policy_criteria(const RaPolicy *policy, const char *name, bool *matched);

/* The SHA-256 of `document` in canonical form, without its own "sha256". The caller frees it. */
char *ra_policy_digest(const cJSON *document);
