/* Loads a test set from a folder in BFCL's layout: questions in BFCL_v4_CATEGORY.json, and answers
 * in a file of the same name under possible_answer/. */
#pragma once

#include "plugins/toolcall/case.h"

typedef struct {
    const char *name;
    char *questions;  /* the path of the questions file */
    char *answers;    /* the path of the answers file; NULL for irrelevance */
    GPtrArray *cases; /* RaCase, up to the limit; never empty */
} RaCategory;

/* Returns an array of RaCategory, in a fixed order, as selected by the settings "set", "categories"
 * and "limit". */
GPtrArray *ra_set_load(const cJSON *settings, GError **error) RA_MUST_CHECK;

/* Returns the SHA-256 of a text that has one line for the hash of each file. The caller frees
 * it. */
char *ra_set_digest(const GPtrArray *set, GError **error) RA_MUST_CHECK;
