/* Finds the results that stand where a file usually keeps its context: in a section such as
 * "config" or "sampling", or beside "results". */
#pragma once

#include "base/json/json.h"

/* The set of keys that have numbers in those of `nodes` that are objects and not sections. A
 * section with the same keys is one of several arms, as "sampling" is beside "greedy". The set
 * borrows the keys. */
GHashTable *ra_placement_result_keys(const GPtrArray *nodes);

/* What is known about the section that is being searched. */
typedef struct {
    const char *key;         /* of the outermost section */
    GHashTable *result_keys; /* from ra_placement_result_keys() */
} RaSection;

/* Whether this member of a section is a result, or an object or list that is all results. */
bool ra_placement_is_result(const RaSection *section, const cJSON *member);

/* Whether there is a result at any depth inside `node`. */
bool ra_placement_holds_result(const RaSection *section, const cJSON *node);

/* Whether a list or a single value that stands beside "results" is only context. */
bool ra_placement_is_context_beside_results(const cJSON *member, bool is_top_level);
