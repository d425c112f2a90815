/* The files that make up a run. */
#pragma once

#include "base/error.h"

#define RA_MAX_FILES 100000

typedef struct {
    char *path;
    char *name;     /* below the directory, or the base name of a file that the user named */
    char *log_path; /* the standard error that was saved beside it, or NULL */
    bool is_named;  /* by the user, rather than found in a directory */
} RaEntry;

/* The files at the NULL-terminated `paths` and below them, as RaEntry in order of name. Hidden
 * files are left out, and a link to a directory is listed but not followed. */
GArray *ra_listing_new(const char *const *paths, GError **error) RA_MUST_CHECK;

/* What a file's name shares with the names of its repeats: the name without its extension, dates
 * and counters. ppl-big-run2.log gives ppl-big, but threads-4.json gives threads-4. */
char *ra_listing_series(const char *name);
