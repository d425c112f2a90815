/* Creates and removes folders. */
#pragma once

#include "base/error.h"

/* Creates a folder and any missing parents, like mkdir -p. The error names the folder. */
bool ra_folder_make(const char *path, GError **error) RA_MUST_CHECK;

/* Whether anything exists at `path`, including a broken symbolic link. */
bool ra_path_exists(const char *path);

/* Removes a file, or a folder and its contents. Ignores errors, and does not follow links. */
void ra_path_remove_all(const char *path);
