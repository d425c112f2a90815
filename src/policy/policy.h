/* The tolerances and rules by which runs are judged. docs/policy.md describes the file. */
#pragma once

#include "base/glob_set.h"
#include "policy/criteria.h"
#include "policy/outputs.h"
#include "stats/summary.h"

#define RA_POLICY_SCHEMA "reproaudit.policy/1"

/* A frozen policy has a seal: the SHA-256 of its content. An edit breaks the seal. */
typedef enum { RA_SEAL_NONE, RA_SEAL_INTACT, RA_SEAL_BROKEN } RaSeal;

typedef struct {
    const char *selector; /* a glob, or the name of one quantity */
    bool is_glob;
    bool is_from_better; /* it stands for a --better */
    RaCriteria criteria;
    bool optional; /* the rule is allowed to match no quantity */
} RaRule;

/* Where a quantity's noise estimate came from: its own values, similar quantities, or the arms from
 * which it is derived. */
typedef enum { RA_PILOTS_OWN, RA_PILOTS_FAMILY, RA_PILOTS_ARMS } RaPilotSource;
extern const char *const ra_pilot_source_words[]; /* the JSON value for each source */

/* The noise that the pilot runs measured for one quantity. */
typedef struct {
    RaSpread between_runs; /* of the logarithm of the value; df is 0 if there is no estimate */
    RaPilotSource source;
    guint identical; /* the number of launches if all gave the same value, or 0 */
    bool has_flip_rate;
    double flip_rate; /* the share of a score's items whose outcome differed between two pilots */
} RaPilotNoise;

/* Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    bool from_file; /* false for the built-in policy */
    RaCriteria defaults;
    bool requires_established; /* intervals must be within the tolerance too */
    double max_failed;         /* the share of requests or items that may fail */
    RaOutputRules outputs;
    GArray *rules;             /* RaRule; later ones override earlier ones */
    GHashTable *rules_by_name; /* quantity name -> GArray of indices into `rules` */
    RaGlobSet *rule_globs;     /* has the same indices as `rules` */
    GPtrArray *include;        /* globs over the files in a directory */
    GPtrArray *exclude;
    const cJSON *readers; /* the list of reader descriptions, or NULL */
    const char *fields;   /* the pattern of --fields, or NULL */
    RaGlobSet *only;      /* over quantities. If it is empty, all are wanted */
    RaGlobSet *ignore;
    bool shared;
    RaGlobSet *must_match; /* over context keys */
    RaGlobSet *may_differ;
    GHashTable *noise;        /* quantity name -> RaPilotNoise */
    const cJSON *pilots;      /* a list of {id, started_at}, or NULL */
    const cJSON *measured_on; /* the pilots' hardware and workload fields, or NULL */
    RaSeal seal;
    const char *frozen_at;
    char *sha256;          /* of the current content, which may not match the seal */
    GStringChunk *strings; /* holds the globs of --better */
} RaPolicy;

/* The policy that applies when none is given. */
RaPolicy *ra_policy_default(void);

/* The error does not name the file. A broken seal is not an error: it is recorded in `seal`. */
RaPolicy *ra_policy_parse(const char *text, GError **error) RA_MUST_CHECK;

void ra_policy_free(RaPolicy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPolicy, ra_policy_free)

/* Whether `document` looks like a policy rather than a run. */
bool ra_policy_recognise(const cJSON *document);

/* The criteria for the quantity `name`: the defaults, overridden by each matching rule in order.
 * Unless `matched` is NULL, sets matched[i] for each rule i that matches. */
RaCriteria ra_policy_criteria(const RaPolicy *policy, const char *name, bool *matched);

/* Whether --only or --ignore excludes the quantity `name`. */
bool ra_policy_leaves_out(const RaPolicy *policy, const char *name);

/* The SHA-256 of `document` in canonical form, without its own "sha256". The caller frees it. */
char *ra_policy_digest(const cJSON *document);
