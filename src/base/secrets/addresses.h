/* Finds private network addresses: RFC 1918, link-local, carrier-grade NAT and IPv6 unique-local.
 * A loopback address is the same on every machine, so it is not private. */
#pragma once

#include "base/error.h"

typedef struct {
    /* Returns what replaces `address`, or NULL to keep it. The result is used before the next call.
     */
    const char *(*placeholder_for)(const char *address, void *data);
    void *data;
} RaAddressNamer;

/* Returns the `length` bytes at `text` with their private addresses replaced, or NULL if none was.
 * `key` is the dotted path of the field that the text is in, or NULL. A number such as 10.3.5.147
 * stays if the key or the word before it says that it is a version. */
GString *ra_replace_private_addresses(RaAddressNamer namer, const char *key, const char *text,
                                      size_t length);
