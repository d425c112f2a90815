#include "base/digest.h"

#include <glib.h>
#include <openssl/sha.h>

char *ra_digest_sha256(const void *bytes, size_t length)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!SHA256(bytes, length, digest))
        g_error("libcrypto has no SHA-256");
    GString *hex = g_string_sized_new(2 * sizeof digest);
    for (size_t i = 0; i < sizeof digest; i++)
        g_string_append_printf(hex, "%02x", digest[i]);
    return g_string_free(hex, FALSE);
}
