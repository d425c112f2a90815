/* Lists the files that make up a run. */
#pragma once

#include "base/error.h"

#define RA_MAX_FILES 100000

typedef struct {
    char *path;
    char *name;     /* relative to the directory, or the base name if the user named the file */
    char *log_path; /* the file with the same launch's standard error, or NULL */
    bool is_named;  /* the user named this file; it was not found in a directory */
} RaFileEntry;

/* Returns an array of RaFileEntry, sorted by name, for the files at and below the NULL-terminated
 * `paths`. Hidden files are skipped. A link to a directory is listed but not followed. */
GArray *ra_listing_new(const char *const *paths, GError **error) RA_MUST_CHECK;
