/* The one list of the names that mark a secret. Everything that stores or publishes a user's
 * settings asks here. docs/publishing.md describes the rules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    RA_NOT_SECRET,
    RA_HAS_SECRET_WORD, /* key, pass, api_key_prod: only a random value is a secret */
    RA_RARELY_SECRET,
    RA_POSSIBLY_SECRET,
    RA_SECRET,
} RaSecrecy;

/* What the first `length` bytes of `name` say about the value that stands under it. */
RaSecrecy ra_name_secrecy(const char *name, size_t length);

/* Whether the value of a field or flag must be hidden. Under a doubtful name such as comet_key,
 * it is hidden only if it looks like a credential. "true", "none" and "$VARIABLE" are never
 * secrets. */
bool ra_field_is_secret(const char *name, const char *value);

/* A wider test, for settings that are left out instead of replaced: under a doubtful name, any
 * value but an integer counts. eos_token and max_tokens are still not secrets. */
bool ra_field_may_be_secret(const char *name, const char *value);

/* The test for the arguments of a hosted model's client, where even "key" and "headers" are likely
 * to be credentials. */
bool ra_client_argument_may_be_secret(const char *name);

/* The rule for environment variables, which hold secrets more often than settings do: a secret's
 * word anywhere in the name counts, with no exceptions. Journals depend on this rule, because they
 * record a hash of each variable that is not a secret. Changing it would stop old runs resuming. */
bool ra_variable_name_is_secret(const char *name);

/* Whether the value only grants access, as a password or an API key does. Any other secret, such as
 * the value of DATASET_KEY, may also say what was measured. */
bool ra_field_is_credential(const char *name, const char *value);

/* Whether `value` starts with $NAME, ${...} or $(...). A password may start with "$" too. */
bool ra_is_variable_reference(const char *value);

/* Whether `value` is one word with a long random run, and is neither a path nor a hash. */
bool ra_looks_like_random_key(const char *value);

/* Whether the text has `min_run` letters or digits in a row. A random run has some of each. */
bool ra_has_alphanumeric_run(const char *text, size_t length, size_t min_run);
bool ra_has_random_run(const char *value, size_t min_run);
