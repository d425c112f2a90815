/* Gives each private address the placeholder that a study stores instead.
 *
 * There are so few private addresses that a plain hash would give one away. So the placeholder is
 * a hash under a random key. The key belongs to the user and is kept outside the output folder:
 * every study of that user gets the same placeholders, and a reader of the folder cannot try
 * addresses against them. */
#pragma once

#include "base/secrets/addresses.h"

#define RA_ADDRESS_KEY_VARIABLE "REPROAUDIT_ADDRESS_KEY"
#define RA_ADDRESS_PLACEHOLDER_PATTERN "\\$\\{address:[0-9a-f]+\\}"

typedef struct RaAddresses RaAddresses;

/* The addresses that `policy_text` spells out get no placeholder. Its rules must still match the
 * names of results, and it is stored as it is because it is sealed. */
RaAddresses *ra_addresses_new(const char *policy_text, GError **error) RA_MUST_CHECK;
void ra_addresses_free(RaAddresses *addresses);

RaAddressNamer ra_addresses_namer(RaAddresses *addresses);

/* Reads or makes the key. Most studies see no private address, and never need one. */
const char *ra_addresses_key(RaAddresses *addresses);

/* A placeholder that stands for no address but shows which key is used, or NULL if none is yet. */
const char *ra_addresses_key_mark(RaAddresses *addresses);

/* Fails if the journal's placeholders come from another key. One address would get two names.
 * Call it before the journal is locked, because closing a file releases its lock. */
bool ra_addresses_check_journal(RaAddresses *addresses, const char *journal_path,
                                GError **error) RA_MUST_CHECK;
