/* Maps part of a file into memory. Reading a mapping raises SIGBUS if the file has shrunk or the
 * disk fails, so read it only inside ra_mapping_guard(). */
#pragma once

#include "tensor/file.h"

typedef struct {
    const char *bytes;  /* NULL if nothing is mapped */
    size_t page_offset; /* of `bytes` within its page */
    size_t length;
} RaFileMapping;

/* Returns an empty mapping if mmap() fails, as it does on some file systems. */
RaFileMapping ra_mapping_open(const RaFile *file, uint64_t offset, size_t length);
void ra_mapping_close(RaFileMapping *mapping);

/* Calls `work`, and returns false if SIGBUS interrupted it. No cleanup runs in that case, so `work`
 * must not hold resources while it reads a mapping. The first call installs a SIGBUS handler for
 * the whole process. */
bool ra_mapping_guard(void (*work)(void *data), void *data) RA_MUST_CHECK;
