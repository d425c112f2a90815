/* A bundle in memory: the reports of a verdict or a comparison, and the sources needed to compute
 * them again. docs/publishing.md describes the folder.
 *
 * The sources are the manifest, the records, the policy and perhaps the plan. pack.h makes them
 * from runs, and verify/ reads them from a folder. Both then compute the reports here, from the
 * text of the sources alone. */
#pragma once

#include "bundle/manifest.h"

#define RA_BUNDLE_VERDICT "verdict.json"
#define RA_BUNDLE_COMPARISON "comparison.json"
#define RA_BUNDLE_ANALYSIS "analysis.md"

typedef struct {
    char *name; /* relative to the folder: "records/run1.json" */
    GString *text;
} RaBundleFile;

typedef struct {
    RaBundleManifest *manifest;
    GPtrArray *files;  /* RaBundleFile: the sources, and then the reports */
    GHashTable *texts; /* private: finds the text of a file by its name */
    GPtrArray *runs;   /* ra_bundle_compute() sets the runs, the policy and one result */
    RaPolicy *policy;
    RaVerdict *verdict;
    RaComparison *comparison;
} RaBundle;

/* Takes ownership of the manifest. */
RaBundle *ra_bundle_new(RaBundleManifest *manifest);
void ra_bundle_free(RaBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBundle, ra_bundle_free)

/* Adds an empty file, and returns its text for the caller to fill. */
GString *ra_bundle_add(RaBundle *bundle, const char *name);

/* The text of a file, or NULL. */
const GString *ra_bundle_text(const RaBundle *bundle, const char *name);

/* Whether `folder` has an entry called `name`. A broken link counts. */
bool ra_bundle_folder_has(const char *folder, const char *name);

/* Judges or compares the records that the manifest names, and adds the reports. The records and the
 * policy must have been added first. The error names the file within the bundle. */
bool ra_bundle_compute(RaBundle *bundle, GError **error) RA_MUST_CHECK;
