/* Lists the files that make up a run. */
#pragma once

#include "formats/input/text.h"
#include "record/reading.h"

#define RA_MAX_FILES 100000

typedef struct {
    char *path;
    char *name;       /* relative to the directory, or the base name if the user named the file */
    char *log_path;   /* the file with the same launch's standard error, or NULL */
    bool is_named;    /* the user named this file; it was not found in a directory */
    bool is_wanted;   /* --include names this very file, so it is read whatever it looks like */
    RaFileUse use;    /* RA_FILE_RESULTS until something shows otherwise */
    bool may_restate; /* it was written for people, and may only summarise the other files */
    GArray *printed_results; /* doubles, if it `may_restate` and could not be read; or NULL */

    /* Set by ra_archives_unpack() */
    GBytes *content;     /* is read in place of `path`; or NULL */
    GBytes *log_content; /* likewise for `log_path` */
    char *stored_name;   /* if the file is read unpacked: its name with the .gz. Otherwise NULL */
    guint nesting;       /* how many archives it is inside */
    char *fault;         /* why it is RA_FILE_INVALID, or NULL */
} RaFileEntry;

static inline RaInputFile ra_entry_file(const RaFileEntry *entry)
{
    return (RaInputFile){entry->path, entry->content};
}

static inline RaInputFile ra_entry_log(const RaFileEntry *entry)
{
    return (RaInputFile){entry->log_path, entry->log_content};
}

/* Returns an array of RaFileEntry, sorted by name, for the files at and below the NULL-terminated
 * `paths`. Hidden folders, links to folders and reproaudit's own folders are listed but not
 * entered. */
GArray *ra_listing_new(const char *const *paths, GError **error) RA_MUST_CHECK;

void ra_listing_sort(GArray *entries);

/* Attaches each stderr file to the stdout file of the same launch. A program that writes to both
 * streams would look truncated if either file were read alone. */
void ra_listing_pair_streams(GArray *entries);

/* If several paths gave files of one name, puts their folders before all the names. Nothing else
 * tells cuda/results.json from vulkan/results.json. */
void ra_listing_lengthen_equal_names(GArray *entries);
