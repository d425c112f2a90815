/* Finds the window files in a folder by their names, for when no manifest lists them. */
#pragma once

#include "base/error.h"

/* If `name` is like logits_7.safetensors, 7.safetensors or 7.npy, gets its number. If not, returns
 * false. */
bool ra_folder_window_number(const char *name, guint *number);

/* Returns the file names in order of window number. The numbers must start at 0 and have no gaps.
 * The caller adds the folder to any error. */
GPtrArray *ra_folder_list_windows(const char *folder, GError **error) RA_MUST_CHECK;
