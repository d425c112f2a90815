/* A verdict with all that it takes to check it. docs/publishing.md describes the folder.
 *
 * Its sources are the manifest, the records and the policy. pack.h makes them from runs and
 * verify.h reads them from a folder; both then compute the reports here, from that text alone. */
#pragma once

#include "bundle/manifest.h"

#define RA_BUNDLE_VERDICT "verdict.json"

typedef struct {
    char *name; /* within the folder, with / between its parts */
    GString *text;
} RaBundleFile;

typedef struct {
    RaBundleManifest *manifest;
    GPtrArray *files; /* RaBundleFile: the sources, and then the reports */
    GPtrArray *runs;  /* these three from ra_bundle_compute() */
    RaPolicy *policy;
    RaVerdict *verdict;
} RaBundle;

/* Takes the manifest. */
RaBundle *ra_bundle_new(RaBundleManifest *manifest);
void ra_bundle_free(RaBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBundle, ra_bundle_free)

/* Adds an empty file, and gives its text to be filled. */
GString *ra_bundle_add(RaBundle *bundle, const char *name);

/* The text of a file, or NULL. */
const GString *ra_bundle_text(const RaBundle *bundle, const char *name);

/* Whether anything in `folder` has that name, if only a link to nothing. */
bool ra_bundle_folder_has(const char *folder, const char *name);

/* Judges the records that the manifest names, which must have been added, and adds the reports.
 * The error names the file within the bundle. */
bool ra_bundle_compute(RaBundle *bundle, GError **error) RA_MUST_CHECK;
