/* Part of a file in memory, without a copy. Touching it raises SIGBUS if the file has shrunk or the
 * disk fails, so it is only touched inside ra_mapping_guard(). */
#pragma once

#include "tensor/file.h"

typedef struct {
    const char *bytes;  /* NULL if nothing is mapped */
    size_t page_offset; /* from the start of the first page */
    size_t length;
} RaFileMapping;

/* Gives zeros where the system refuses, as some file systems do. */
RaFileMapping ra_mapping_open(const RaFile *file, uint64_t offset, size_t length);
void ra_mapping_close(RaFileMapping *mapping);

/* Calls `work`, and gives false if a fault ended it early. So it must own nothing while it touches
 * a mapping. The first call installs a handler for the whole process. */
bool ra_mapping_guard(void (*work)(void *data), void *data) RA_MUST_CHECK;
