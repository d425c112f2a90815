/* Finds secrets inside a command, a header, a URL or a log. */
#pragma once

#include "base/secrets/names.h"

/* The pointers lead into the text that was searched. */
typedef struct {
    const char *name; /* NULL if the secret was found by its form */
    size_t name_length;
    const char *value;
    size_t value_length;
    bool is_credential; /* see ra_field_is_credential() */
    bool is_login;      /* user:password */
} RaSecretSpan;

/* Finds the next secret: NAME=value, NAME: value, --NAME value, the login or a key in a URL, or a
 * key of a well-known shape. Start with *position equal to `text`. It is moved past each secret. */
bool ra_next_secret(const char *text, const char **position, RaSecretSpan *found);

/* Searches like ra_next_secret(), but with the wider test of ra_field_may_be_secret(). */
bool ra_text_may_have_secret(const char *text);
