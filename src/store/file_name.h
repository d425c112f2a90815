/* The name of a stored run's file: 20260328T075409Z-0_ID_DIGEST.json. */
#pragma once

#include "store/store.h"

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
