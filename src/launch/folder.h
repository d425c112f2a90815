/* Tells a study's own files in its output folder from other files of the same names. A study
 * neither overwrites those nor lets them pass as its results. */
#pragma once

#include "launch/study.h"

/* Whether a study keeps a record, its policy or its journal under this name. */
bool ra_folder_name_is_data(const char *name);

/* Fails unless the folder is empty, or has a journal of `reproaudit run`. */
bool ra_folder_check_is_usable(const char *folder, GError **error) RA_MUST_CHECK;

/* Fails if the folder has a record, policy or report that this study has not written. The study's
 * journal must have been read. */
bool ra_folder_check_owner(const RaStudy *study, const char *folder, GError **error) RA_MUST_CHECK;
