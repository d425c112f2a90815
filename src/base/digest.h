#pragma once

#include "base/error.h"

/* The SHA-256 of some bytes as 64 lower-case hex digits. The caller frees it. */
char *ra_digest_sha256(const void *bytes, size_t length);

/* The same for a regular file of any size. The error names the file. */
char *ra_digest_file(const char *path, GError **error) RA_MUST_CHECK;
