/* Reads the prompts that the generate plugin sends. */
#pragma once

#include "base/json/json.h"

typedef struct {
    char *id;
    char *text;      /* NULL if it has messages */
    cJSON *messages; /* or NULL */
} RaPrompt;

/* Reads plain text with one prompt on each line, JSON Lines or a JSON list. If `path` is NULL,
 * returns the built-in prompts. The array owns its RaPrompt, and is never empty. */
GPtrArray *ra_prompts_load(const char *path, GError **error) RA_MUST_CHECK;
