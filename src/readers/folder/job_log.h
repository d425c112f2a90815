/* Finds out from a job's log whether the job finished. */
#pragma once

#include "formats/source.h"
#include "readers/folder/listing.h"

/* The line of the file, or of its standard error, that shows that the job crashed or was
 * cancelled; or NULL. If the file `has_results`, its reader has found any crash, and only a
 * scheduler's messages are looked for. The caller frees the line. */
char *ra_job_log_find_stop(const RaFileEntry *entry, const RaSource *source, bool has_results);
