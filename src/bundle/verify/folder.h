/* Reads the files of a published bundle, and checks each against SHA256SUMS. A file that is
 * missing, unreadable or has the wrong sum adds a line to the mismatches. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *path;
    GPtrArray *mismatches; /* borrowed */
    GTree *unread_sums;    /* by file name; NULL if SHA256SUMS itself is broken */
    GPtrArray *names_read; /* char *, SHA256SUMS aside */
    bool has_crlf;
} RaBundleFolder;

/* Reads SHA256SUMS. Fails only if `path` is not a bundle at all. `path` must outlive the result. */
RaBundleFolder *ra_bundle_folder_open(const char *path, GPtrArray *mismatches,
                                      GError **error) RA_MUST_CHECK;
void ra_bundle_folder_free(RaBundleFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBundleFolder, ra_bundle_folder_free)

/* Whether a file is in the folder, or is listed in SHA256SUMS and has not been read yet. */
bool ra_bundle_folder_includes(const RaBundleFolder *folder, const char *name);

/* The text of a file with LF line ends, even if its sum is wrong; or NULL. The caller frees it. */
char *ra_bundle_folder_read(RaBundleFolder *folder, const char *name);

/* Checks only the sum of a file, which need not be text. */
void ra_bundle_folder_check_sum(RaBundleFolder *folder, const char *name);

/* The names in SHA256SUMS that have not been read, in order. The caller frees the array. */
GPtrArray *ra_bundle_folder_unread(const RaBundleFolder *folder);
