/* A table that may have a row for each answer, and what its columns would then be. */
#pragma once

#include "formats/items/layout/outcomes.h"
#include "formats/items/layout/partition.h"

typedef enum {
    RA_ITEM_UNDECIDED,
    RA_ITEM_ID,
    RA_ITEM_TASK,
    RA_ITEM_PASSAGE,
    RA_ITEM_SAMPLE,  /* numbers the answers to one question */
    RA_ITEM_LABEL,   /* says what was evaluated; it becomes a row field or context */
    RA_ITEM_OUTCOME, /* becomes a score */
    RA_ITEM_MEAN,    /* named with --mean, so its mean becomes a quantity */
    RA_ITEM_DETAIL,  /* another number, whose mean is incidental or only listed */
    RA_ITEM_STATUS,  /* may say that the answer is missing */
    RA_ITEM_TEXT,    /* what was asked, expected or answered */
    RA_ITEM_LEFT_OUT,
} RaItemRole;

typedef struct {
    RaInputColumn *input;
    char *word; /* the key in snake case. For scores.match.value it is "match" */
    RaItemRole role;
    RaOutcomeCounts counts;
    bool is_named_outcome; /* its name says that it is one, and not just its cells */
    bool is_measurement;   /* a time, a speed or the like */
    RaPartition *parts;    /* private: see ra_item_column_parts() */
} RaItemColumn;

typedef struct {
    const GArray *records; /* RaLocatedValue */
    RaColumnRoles *inputs;
    GPtrArray *columns; /* RaItemColumn, sorted by name */
    bool holds_answers; /* the rows are known to hold generated text */

    /* Set by ra_item_roles_assign(). The columns may be NULL. */
    RaItemColumn *id;
    RaItemColumn *task;
    RaItemColumn *subtask;
    RaItemColumn *passage;
    bool id_needs_passage; /* each passage numbers its own questions */
    RaPartition *groups;   /* the rows of one task and one set of labels */
    RaPartition *items;    /* the answers to one question in one group */
} RaItemTable;

/* NULL if the records cannot be read as columns, or have too many to be a list of answers. */
RaItemTable *ra_item_table_new(const GArray *records);
void ra_item_table_free(RaItemTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaItemTable, ra_item_table_free)

/* The column that the user means by `name`, or NULL. */
RaItemColumn *ra_item_table_find(const RaItemTable *table, const char *name);

bool ra_item_table_has(const RaItemTable *table, RaItemRole role);

/* The rows by their value in the column. The column owns the result. */
const RaPartition *ra_item_column_parts(const RaItemTable *table, RaItemColumn *column);

static inline bool ra_item_column_is_nested(const RaItemColumn *column)
{
    return column->input->parent->parent != NULL;
}

/* The cell, or NULL if it is empty. */
const cJSON *ra_item_cell(const RaItemTable *table, const RaItemColumn *column, guint row);
