#pragma once

#include <stddef.h>

/* The SHA-256 of some bytes as 64 lower-case hex digits. The caller frees it. */
char *ra_digest_sha256(const void *bytes, size_t length);
