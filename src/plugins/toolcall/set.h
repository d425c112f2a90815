/* A folder in BFCL's layout: BFCL_v4_CATEGORY.json, and the same name under possible_answer/. */
#pragma once

#include "plugins/toolcall/case.h"

typedef struct {
    const char *name;
    char *questions;  /* paths */
    char *answers;    /* NULL for irrelevance */
    GPtrArray *cases; /* RaCase, up to the limit; never empty */
} RaCategory;

/* The RaCategory that the settings "set", "categories" and "limit" choose, in a fixed order. */
GPtrArray *ra_set_load(const cJSON *settings, GError **error) RA_MUST_CHECK;

/* The SHA-256 of its files' hashes, a line for each. The caller frees it. */
char *ra_set_digest(const GPtrArray *set, GError **error) RA_MUST_CHECK;
