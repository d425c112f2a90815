/* Recognises the folders that reproaudit writes. Their files cannot simply be merged: they repeat
 * each other's results, and may belong to several runs. */
#pragma once

#include "base/error.h"

/* Whether `path` was written by --bundle. */
bool ra_folder_is_bundle(const char *path);

/* Whether `path` is the output folder of `reproaudit run`. */
bool ra_folder_is_study(const char *path);

/* The path to read when the user gives `path` as a run: the only record of a study, or else `path`
 * itself. Fails for a bundle, and for a study with several records or none. The caller frees it. */
char *ra_folder_resolve(const char *path, GError **error) RA_MUST_CHECK;
