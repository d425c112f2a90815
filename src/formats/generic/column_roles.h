/* What each column of a home-made table is for, judged by its name and by all its cells. Members
 * of nested objects are columns too. */
#pragma once

#include "formats/syntax/content.h"

typedef enum {
    RA_COLUMN_RESULT,
    RA_COLUMN_KEY,     /* a setting or a label, which tells rows apart */
    RA_COLUMN_INDEX,   /* numbers the repeats */
    RA_COLUMN_IGNORED, /* timestamps, notes, and what is never filled */
    RA_COLUMN_METRIC,  /* in a long table, names the quantity whose figure is under "value" */
    RA_COLUMN_UNIT,    /* likewise, gives its unit */
} RaColumnRole;

typedef struct RaSurveyColumn RaSurveyColumn;
struct RaSurveyColumn {
    char *name; /* its keys, joined with dots */
    const char *key;
    RaColumnRole role;
    bool is_numeric;     /* a key in which 4 and 4.0 are the same */
    bool may_be_setting; /* a result, unless it is what tells rows apart */

    RaSurveyColumn *parent;
    GHashTable *members; /* key to RaSurveyColumn, where some record has an object here */
    bool in_section;     /* it is, or is within, "config" or the like */
    GPtrArray *cells;    /* the cJSON nodes that are no objects */
};

typedef struct {
    RaSurveyColumn *root;
    GPtrArray *all; /* owns them */
    /* Where records keep their results apart, as rounds do; or NULL. */
    const RaSurveyColumn *results;
} RaColumnRoles;

/* `records` is an array of RaPlaced, and must outlive the result. `keys` are the columns that the
 * user named, or NULL. */
RaColumnRoles *ra_survey_new(const GArray *records, char **keys, GError **error) RA_MUST_CHECK;
void ra_survey_free(RaColumnRoles *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaColumnRoles, ra_survey_free)

/* The column of `key` in the objects of `parent`, or NULL. */
RaSurveyColumn *ra_survey_member(const RaSurveyColumn *parent, const char *key);

/* Whether a cell is a word such as "Total", with which people start a row under their table. */
bool ra_survey_is_summary(const cJSON *cell);
