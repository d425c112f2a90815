#pragma once

#include "base/error.h"

/* Makes a folder and those above it, unless they are there. The error names it. */
bool ra_folder_make(const char *path, GError **error) RA_MUST_CHECK;

/* Whether anything is at `path`, a link to nothing included. */
bool ra_path_is_taken(const char *path);

/* Removes as much as it can of a file, or of a folder and all in it. Links are not followed. */
void ra_folder_remove(const char *path);
