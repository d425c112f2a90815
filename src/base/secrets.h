/* The one list of what counts as a secret. Everything that stores or publishes a user's settings
 * asks here. docs/publishing.md describes the rules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether a setting or flag with this name is, or may be, a secret: api_key and wandb_key are, but
 * eos_token and max_tokens are not. Use this where leaving out a setting costs little. */
bool ra_name_may_be_secret(const char *name);

/* Whether the value of a field or flag must be hidden. Under a doubtful name such as wandb_key,
 * it is hidden only if it looks like a credential. "true", "none" and "$VARIABLE" are never
 * secrets. */
bool ra_field_is_secret(const char *name, const char *value);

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

/* The same search, but a name that ra_name_may_be_secret() accepts counts whatever its value. */
bool ra_text_may_have_secret(const char *text);
