/* The columns of a free-form table. Members of nested objects are columns too. */
#pragma once

#include "formats/rows/cell_counts.h"
#include "formats/syntax/content.h"
#include "record/names/quantity_info.h"

typedef enum {
    RA_COLUMN_RESULT,
    RA_COLUMN_KEY,       /* a setting or label that identifies the row */
    RA_COLUMN_INDEX,     /* numbers the repeats */
    RA_COLUMN_IGNORED,   /* timestamps, notes and empty columns */
    RA_COLUMN_METRIC,    /* in a long table, names the quantity in the "value" column */
    RA_COLUMN_UNIT,      /* in a long table, gives the unit of the "value" column */
    RA_COLUMN_PASS_FAIL, /* a result in words, read as 1 or 0 */
} RaColumnRole;

/* An ignored column that becomes a key of those rows that nothing else tells apart. */
typedef enum {
    RA_SPARE_NONE,
    RA_SPARE_NOTE, /* a description or a remark */
    RA_SPARE_TEXT, /* text that differs in every row, and that --key did not name */
    RA_SPARE_NAME, /* the id of a run or the path of a log, which may be only a counter */
    RA_SPARE_PORT, /* a server's port, which may have been picked at random */
} RaSpareLabel;

/* What --key says about a table. */
typedef enum { RA_KEYS_NOT_GIVEN, RA_KEYS_SOME, RA_KEYS_ALL } RaUserKeys;

typedef struct RaInputColumn RaInputColumn;
struct RaInputColumn {
    char *name; /* the path of keys, joined with dots */
    const char *key;
    RaColumnRole role;
    RaSpareLabel spare;
    bool labels_some_rows; /* the spare label was needed */
    bool is_named_key;     /* with --key */
    bool is_numeric;       /* compare cells as numbers, so that 4 and 4.0 are equal */
    bool may_be_setting;   /* read as a result, but could be an unrecognised setting */
    bool states_direction; /* of the table's `value` column, whatever its own role */
    bool states_unit;      /* likewise, in a table that has no column for the metric */
    bool may_be_outcome;   /* a key whose words may say how an item did */
    RaQuantityInfo info;   /* what the cells show about a result */

    RaInputColumn *parent;
    GHashTable *members; /* key to RaInputColumn, if any record has an object here */
    bool in_section;     /* the column is, or is inside, a section such as "config" */
    GPtrArray *cells;    /* the cJSON nodes of this column, except objects */
    RaCellCounts counts;
};

typedef struct {
    RaInputColumn *root;
    GPtrArray *all; /* owns every column except the root */
    /* The "results" column if the records have such an object, as rounds do; otherwise NULL. */
    const RaInputColumn *results;
    /* The result that a unit or a direction in the row is about, or NULL if that is not clear. */
    const RaInputColumn *value;
    RaUserKeys user_keys;
} RaColumnRoles;

/* The columns of `records`, an array of RaLocatedValue, with no roles yet. */
RaColumnRoles *ra_columns_collect(const GArray *records, GError **error) RA_MUST_CHECK;
void ra_column_roles_free(RaColumnRoles *roles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaColumnRoles, ra_column_roles_free)

/* The column of `key` in the objects of `parent`, or NULL. */
RaInputColumn *ra_column_member(const RaInputColumn *parent, const char *key);

/* The record's cell in this column, or NULL. */
const cJSON *ra_column_cell(const RaInputColumn *column, const cJSON *record);

/* Whether cells with these counts can be compared as numbers. */
bool ra_column_holds_plain_numbers(const RaInputColumn *column, RaCellCounts counts);

/* Whether the column is a key, or names the metric. */
bool ra_column_is_label(const RaInputColumn *column);

typedef bool RaColumnFilter(const RaInputColumn *column, const void *data);

/* A text that two records share if they agree in every column that `filter` accepts. The caller
 * frees it. */
char *ra_columns_identity(const RaColumnRoles *roles, const cJSON *record, RaColumnFilter *filter,
                          const void *data);
