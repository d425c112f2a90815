/* The one list of what counts as a secret. Everything that stores or publishes a user's settings
 * asks here. docs/publishing.md describes the rules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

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

/* A secret inside a text. The pointers lead into that text. */
typedef struct {
    const char *name; /* NULL if the secret was found by its form */
    size_t name_length;
    const char *value;
    size_t value_length;
} RaSecretSpan;

/* Finds the next secret in a command, header or URL: NAME=value, NAME: value, --NAME value, the
 * login in a URL, or a key with a well-known prefix. Start with *position at the start of the text.
 * It is moved past each secret that is found. */
bool ra_next_secret(const char **position, RaSecretSpan *found);

/* Searches like ra_next_secret(), but with the wider test of ra_field_may_be_secret(). */
bool ra_text_may_have_secret(const char *text);
