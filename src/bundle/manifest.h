/* bundle.json: the version, the command and the flags that made a bundle. */
#pragma once

#include "base/json/json.h"
#include "bundle/privacy.h"
#include "judge/compare/comparison.h"

#define RA_BUNDLE_SCHEMA "reproaudit.bundle/1"
#define RA_BUNDLE_MANIFEST "bundle.json"
#define RA_BUNDLE_POLICY "policy.json"

/* Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    const char *version;
    bool is_comparison;
    RaMode mode;        /* if it is not */
    GPtrArray *records; /* a file name for each run; a run given twice has one file */
    bool has_policy;
    bool has_plan;         /* and its inputs */
    const char *tolerance; /* --tolerance, if it was given without a policy; or NULL */
    const cJSON *choices;  /* likewise the flags in policy/choices.h */
    GPtrArray *labels;     /* one for each run, ended by NULL; or empty */
    const char *title;     /* or NULL */
    guint planned_rounds;
    bool interleaved;
    const char *baseline;    /* compare's flags; each may be NULL */
    GPtrArray *requirements; /* ended by NULL; it owns the strings */
    const char *best;
    const char *plot;
} RaBundleManifest;

/* If `privacy` is NULL, nothing is hidden. */
RaBundleManifest *ra_bundle_manifest_for(const RaJudgeInput *input, RaPrivacy *privacy,
                                         GError **error) RA_MUST_CHECK;

/* The same for a comparison. `input->labels` must name the systems, and `input->baseline` one of
 * them. Those are taken as they are, so what is private in them must be hidden already. */
RaBundleManifest *ra_bundle_manifest_for_comparison(const RaCompareInput *input, RaPrivacy *privacy,
                                                    GError **error) RA_MUST_CHECK;

void ra_bundle_manifest_add_plan(RaBundleManifest *manifest);

/* The error gives the place and the cause, but not the file. */
RaBundleManifest *ra_bundle_manifest_parse(const char *text, GError **error) RA_MUST_CHECK;

/* Whether `text` is a manifest from another version, with a schema that this version lacks. */
bool ra_bundle_manifest_has_unknown_format(const char *text);

/* The command that gives the bundle's result, when run in the bundle's folder. The caller frees
 * it. */
char *ra_bundle_manifest_command(const RaBundleManifest *manifest);

void ra_bundle_manifest_free(RaBundleManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBundleManifest, ra_bundle_manifest_free)
