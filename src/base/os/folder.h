/* Creates and removes folders, and relates paths to them. */
#pragma once

#include "base/error.h"

/* Creates a folder and any missing parents, like mkdir -p. The error names the folder. */
bool ra_folder_make(const char *path, GError **error) RA_MUST_CHECK;

/* Whether anything exists at `path`, including a broken symbolic link. */
bool ra_path_exists(const char *path);

/* Removes a file, or a folder and its contents. Ignores errors, and does not follow links. */
void ra_path_remove_all(const char *path);

/* `path` if it is absolute, and otherwise `path` in `folder`. The caller frees it. */
char *ra_path_resolve(const char *folder, const char *path);

/* The rest of `path` after `folder` and a slash: "" for the folder itself, and NULL for a path
 * outside it. It goes by the names, and follows no links. The caller frees it. */
char *ra_path_within(const char *folder, const char *path);

/* Whether ra_path_within() finds `path` in `folder`. */
bool ra_path_is_within(const char *folder, const char *path);

/* Whether `path` is relative and has no "..", so that it stays in the folder that it starts from.
 */
bool ra_path_stays_inside(const char *path);
