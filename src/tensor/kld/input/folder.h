/* The files of a folder of windows, where no manifest lists them. */
#pragma once

#include "base/error.h"

/* Whether `name` is like logits_7.safetensors, 7.safetensors or 7.npy, and its number. */
bool ra_folder_window_number(const char *name, guint *number);

/* The names in order of number, which must run from 0 without a gap. The error does not name the
 * folder. */
GPtrArray *ra_folder_list_windows(const char *folder, GError **error) RA_MUST_CHECK;
