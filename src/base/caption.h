/* Checks the labels and the title that the user gives for a report. */
#pragma once

#include "base/error.h"

/* Fails unless `text` is one line of UTF-8 that is not blank. */
bool ra_caption_check(const char *text, GError **error) RA_MUST_CHECK;

/* Fails unless the NULL-terminated `labels` are `run_count` different captions. */
bool ra_labels_check(const char *const *labels, guint run_count, GError **error) RA_MUST_CHECK;
