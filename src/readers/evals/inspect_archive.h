/* Inspect's .eval logs, which are zip files. */
#pragma once

#include "formats/input/archive.h"

/* If the zip file is such a log, sets *log to the same log as JSON. Of each sample that has only
 * the summary, since the transcripts can be gigabytes. */
bool ra_inspect_archive_read(RaInputFile file, guint64 *bytes_left, GBytes **log,
                             GError **error) RA_MUST_CHECK;
