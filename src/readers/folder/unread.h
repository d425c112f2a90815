/* Decides whether a file that gave no results was meant to have some. If it was, evidence is
 * missing, and the run must not pass. */
#pragma once

#include "formats/source.h"
#include "readers/folder/listing.h"
#include "record/names/vocabulary.h"

/* What a file is, if that is clear without reading it as text. Otherwise RA_FILE_RESULTS. */
RaFileUse ra_unread_use_unopened(const RaFileEntry *entry);

/* What a file is that gave no results because of `cause`. `source` is NULL if it is not text.
 * For a stopped job, `*line` is set to the line that shows
 * it, which the caller frees. */
RaFileUse ra_unread_use(const RaFileEntry *entry, const RaSource *source, bool is_known_format,
                        const GError *cause, char **line);

/* Whether `object`, which may be NULL, has one of the list's words as a key. */
bool ra_has_key_from(const cJSON *object, RaNameListId keys);

/* Whether a kind of quantity is measured, and is hardly ever a setting. */
bool ra_kind_is_measured(RaKind kind);
