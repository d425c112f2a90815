/* Lists the files of a store. A run's file has a name such as 20260328T075409Z-0_ID_DIGEST.json. */
#pragma once

#include "record/run.h"

typedef struct {
    char *file;     /* its name in the folder */
    gint64 time;    /* in seconds since 1970 */
    guint sequence; /* orders the runs of one second */
    char *digest;   /* the same for two copies of a run; NULL for a record that was copied in */
    RaRun *run;     /* without its items and answers; NULL if it is unread or damaged */
} RaStoredRun;

enum { RA_STORE_DIGEST_LENGTH = 16 };

/* `stored` needs its time, sequence and digest. The caller frees the name. */
char *ra_store_file_name(const RaStoredRun *stored, const char *id);

/* Sets the time, sequence and digest from `stored->file`. Returns false for any other name. */
bool ra_store_parse_file_name(RaStoredRun *stored);

/* The start of `id`, with only characters that every file system takes. The caller frees it. */
char *ra_store_safe_name(const char *id);

/* An RaStoredRun for each .json file in the folder, with `digest` NULL if it has another name. Of
 * two copies of a run, the later is left out. */
GPtrArray *ra_store_list(const char *folder, GError **error) RA_MUST_CHECK;

/* Orders an array of `RaStoredRun *` by time. */
int ra_stored_run_compare(const void *left, const void *right);

/* The names of the .json files in a folder, sorted. */
GPtrArray *ra_list_json_files(const char *folder, GError **error) RA_MUST_CHECK;
