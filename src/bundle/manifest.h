/* bundle.json: which version made a bundle, and the question that it was asked. */
#pragma once

#include "base/json/json.h"
#include "judge/core/verdict.h"

#define RA_BUNDLE_SCHEMA "reproaudit.bundle/1"
#define RA_BUNDLE_MANIFEST "bundle.json"
#define RA_BUNDLE_POLICY "policy.json"

/* Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    const char *version;
    RaMode mode;
    GPtrArray *records; /* a file name for each run; a run given twice has one file */
    bool has_policy;
    const char *tolerance; /* NULL unless it was given without a policy */
    guint planned_rounds;
    bool interleaved;
} RaBundleManifest;

RaBundleManifest *ra_bundle_manifest_for(const RaVerdict *verdict, const RaJudgeInput *question);

/* The error gives the place and the cause, but not the file. */
RaBundleManifest *ra_bundle_manifest_parse(const char *text, GError **error) RA_MUST_CHECK;

/* Whether `text` is from another version, and in a format that this one does not know. */
bool ra_bundle_manifest_is_foreign(const char *text);

/* The command that gives the bundle's verdict, when run in its folder. The caller frees it. */
char *ra_bundle_manifest_command(const RaBundleManifest *manifest);

void ra_bundle_manifest_free(RaBundleManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBundleManifest, ra_bundle_manifest_free)
