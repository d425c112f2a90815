/* A set of secret values, and their placeholders. It hides all of them in one pass over a text.
 * Two values that were added with different placeholders still differ afterwards. */
#pragma once

#include "base/secrets/addresses.h"
#include "base/secrets/find.h"

typedef struct RaSecretSet RaSecretSet;

RaSecretSet *ra_secret_set_new(void);
void ra_secret_set_free(RaSecretSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSecretSet, ra_secret_set_free)

/* From now on, the set also hides every private address in texts and in JSON, but not in bytes. */
void ra_secret_set_hide_addresses(RaSecretSet *set, RaAddressNamer namer);

bool ra_secret_set_is_empty(const RaSecretSet *set);

/* The placeholder of a value, or NULL if it is not in the set. */
const char *ra_secret_set_lookup(const RaSecretSet *set, const char *value);

/* Adds a secret as it is, and as a shell, JSON or a URL would quote it. A value that is in the set
 * keeps its placeholder. */
void ra_secret_set_add_as(RaSecretSet *set, const RaSecret *secret, const char *placeholder);

/* Adds a value that is hidden only where it stands under a secret's name. */
void ra_secret_set_add_in_place(RaSecretSet *set, const char *value, const char *placeholder);

/* Adds a secret as ${NAME}, or ${NAME:2} if another value has that placeholder. One that is not a
 * credential becomes ${NAME:3fa2}, with the start of a hash, so that it also differs from another
 * value in another study. */
void ra_secret_set_add_named(RaSecretSet *set, const RaSecret *secret);

/* A visitor that adds the secrets of results and logs as ${secret:3fa2c19b}. A password that could
 * be guessed from its hash gets a number instead. An ordinary word that is not a credential, as in
 * secret_type=file, is not added. */
RaSecretVisitor ra_secret_set_collector(RaSecretSet *set);

/* Matches the collector's placeholders. */
#define RA_COLLECTED_SECRET_PATTERN "\\$\\{secret:[0-9a-f:]+\\}"

/* A value of under 8 bytes also occurs by chance, so it is hidden only under a secret's name. */
typedef enum {
    RA_HIDE_IN_TEXT,
    /* For the names of results, which policies refer to. A secret that may be an ordinary word or
     * setting stays, so that STEP_KEY=throughput does not rename a result. */
    RA_HIDE_IN_NAME,
} RaHiding;

/* Returns `text` with its secrets hidden, or NULL if it has none. `name` is what the text stands
 * under, or NULL. The caller frees the result. */
char *ra_secret_set_hide(const RaSecretSet *set, RaHiding hiding, const char *name,
                         const char *text);

/* The same for bytes that may contain NUL. bytes[length] must be NUL. */
GString *ra_secret_set_hide_bytes(const RaSecretSet *set, const char *bytes, size_t length);

/* Hides in place, in the strings and keys of `node`. Returns whether anything changed. */
bool ra_secret_set_hide_in_json(const RaSecretSet *set, const char *name, cJSON *node);

/* Hides what a message itself shows to be a secret. It replaces *message. */
void ra_hide_secrets_in_message(char **message);
