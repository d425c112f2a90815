/* Decides the role of each column of a free-form table, from its name and all its cells. Members of
 * nested objects are columns too. */
#pragma once

#include "formats/syntax/content.h"

typedef enum {
    RA_COLUMN_RESULT,
    RA_COLUMN_KEY,     /* a setting or label that identifies the row */
    RA_COLUMN_INDEX,   /* numbers the repeats */
    RA_COLUMN_IGNORED, /* timestamps, notes and empty columns */
    RA_COLUMN_METRIC,  /* in a long table, names the quantity in the "value" column */
    RA_COLUMN_UNIT,    /* in a long table, gives the unit of the "value" column */
} RaColumnRole;

typedef struct RaInputColumn RaInputColumn;
struct RaInputColumn {
    char *name; /* the path of keys, joined with dots */
    const char *key;
    RaColumnRole role;
    bool is_numeric;     /* compare cells as numbers, so that 4 and 4.0 are equal */
    bool may_be_setting; /* read as a result, but could be an unrecognised setting */

    RaInputColumn *parent;
    GHashTable *members; /* key to RaInputColumn, if any record has an object here */
    bool in_section;     /* the column is, or is inside, a section such as "config" */
    GPtrArray *cells;    /* the cJSON nodes of this column, except objects */
};

typedef struct {
    RaInputColumn *root;
    GPtrArray *all; /* owns every column except the root */
    /* The "results" column if the records have such an object, as rounds do; otherwise NULL. */
    const RaInputColumn *results;
} RaColumnRoles;

/* `records` is an array of RaLocatedValue, and must outlive the result. `keys` are the columns that
 * the user named with --key, or NULL. */
RaColumnRoles *ra_column_roles_new(const GArray *records, char **keys,
                                   GError **error) RA_MUST_CHECK;
void ra_column_roles_free(RaColumnRoles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaColumnRoles, ra_column_roles_free)

/* The column of `key` in the objects of `parent`, or NULL. */
RaInputColumn *ra_column_member(const RaInputColumn *parent, const char *key);

/* Whether a cell is a word such as "Total", which starts a summary row below a table. */
bool ra_cell_is_summary_label(const cJSON *cell);
