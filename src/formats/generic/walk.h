/* The walk over nested JSON. walk.c keeps the path and stores what is found, results.c descends,
 * and sections.c reads the places that hold mostly context. */
#pragma once

#include "formats/generic/placement.h"
#include "formats/generic/target.h"
#include "formats/member.h"

/* The state of a depth-first walk over the JSON. */
typedef struct {
    const RaResultsTarget *target;
    GPtrArray *path;       /* the keys that lead to the current member; borrowed, ended by NULL */
    const RaRow *row;      /* the table row that is being read, or NULL */
    bool settings_removed; /* rows.c has removed the settings, so every number is a result */
    bool is_repeat;        /* the round comes from a repeated row, not from a "rounds" list */
    const char *unit;      /* from the row's unit column, or NULL */
    bool is_document;      /* the path starts at the top of a file that is one object */
    bool is_beside_results;
    bool is_top_level_context; /* context keys get no "settings." before them */
    GHashTable *result_keys;   /* see ra_placement_result_keys(); or NULL */
} RaWalk;

/* The current path, ended by NULL. It is valid until the next ra_walk_push(). */
const char *const *ra_walk_path(const RaWalk *walk);
void ra_walk_push(const RaWalk *walk, const char *key);
void ra_walk_pop(const RaWalk *walk);

/* The current path, joined with dots. The caller frees it. */
char *ra_walk_name(const RaWalk *walk);

/* A RaIsDeclared whose `data` is a RaWalk. */
bool ra_walk_is_declared(const char *key, const void *data);

/* Store a value under the current path: as a quantity, as context, or as context that is expected
 * to differ between runs. */
bool ra_walk_add_samples(const RaWalk *walk, const RaMember *member, const double *samples,
                         guint count, GError **error) RA_MUST_CHECK;
bool ra_walk_add_context(const RaWalk *walk, const cJSON *node, GError **error) RA_MUST_CHECK;
bool ra_walk_add_incidental(const RaWalk *walk, const cJSON *node, GError **error) RA_MUST_CHECK;

/* results.c. Read the members of an object, sorted by key, and a list of objects or of lists. */
bool ra_walk_read_members(const RaWalk *outer, const GPtrArray *nodes,
                          GError **error) RA_MUST_CHECK;
bool ra_walk_read_rows(const RaWalk *walk, const cJSON *list, GError **error) RA_MUST_CHECK;

/* sections.c. Whether a member is named as a place for context, such as "config". */
bool ra_walk_is_section(const RaWalk *walk, const cJSON *node);

/* Reads the results in a section as results, and the rest as context. */
bool ra_walk_read_section(const RaWalk *walk, const RaSection *section, const cJSON *node,
                          GError **error) RA_MUST_CHECK;
