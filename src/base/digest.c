#include "base/digest.h"

/* OpenSSL 3's own interface first loads its providers, which takes as long as a small audit. */
#define OPENSSL_API_COMPAT 10101

#include <glib.h>
#include <openssl/sha.h>

char *ra_digest_sha256(const void *bytes, size_t length)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, bytes, length);
    SHA256_Final(digest, &state);
    GString *hex = g_string_sized_new(2 * sizeof digest);
    for (size_t i = 0; i < sizeof digest; i++)
        g_string_append_printf(hex, "%02x", digest[i]);
    return g_string_free(hex, FALSE);
}
