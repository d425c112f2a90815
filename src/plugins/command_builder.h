/* Builds the command line of the program that a plugin wraps. */
#pragma once

#include "base/json/members.h"

/* Returns a new command: a NULL-terminated array that owns its words. With a NULL `program`, the
 * command is empty. */
GPtrArray *ra_command_new(const char *program);

/* Appends copies of the arguments, up to the first NULL. */
void ra_command_add(GPtrArray *command, ...) G_GNUC_NULL_TERMINATED;

/* Appends the words of the list setting `key`, if it is present. */
bool ra_command_add_setting(GPtrArray *command, const cJSON *settings, const char *key,
                            GError **error) RA_MUST_CHECK;

typedef struct {
    const char *name;  /* such as "{model}"; NULL ends a list */
    const char *value; /* if NULL, using the placeholder is an error */
} RaPlaceholder;

/* Replaces the placeholders in each word. Inserted values are not expanded again. */
bool ra_command_expand(GPtrArray *command, const RaPlaceholder *placeholders,
                       GError **error) RA_MUST_CHECK;

/* Appends the "args" of `settings`. Fails on a flag in `reserved`, which the plugin sets itself. */
bool ra_command_add_args(GPtrArray *command, const cJSON *settings, const char *const *reserved,
                         GError **error) RA_MUST_CHECK;
