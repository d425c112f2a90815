/* Counts the answers that are missing from a table of items, so that a policy can allow a share. */
#pragma once

#include "formats/items/layout/table.h"
#include "formats/items/target.h"

typedef struct {
    const RaItemTable *table;
    bool *has_failed; /* for each row: it has no id, or reports an error, so nothing in it counts */
    bool *is_counted; /* for each row: it is among `count` */
    guint count;
    guint first_row;
    char *first_reason;
} RaMissingAnswers;

/* Finds the rows that failed as a whole. */
RaMissingAnswers ra_missing_answers_find(const RaItemTable *table);
void ra_missing_answers_clear(RaMissingAnswers *missing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaMissingAnswers, ra_missing_answers_clear)

/* Counts a row whose `cell`, which may be NULL, lacks the value that the column should have. */
void ra_missing_answers_add(RaMissingAnswers *missing, guint row, const RaItemColumn *column,
                            const cJSON *cell);

/* Adds one failure for all of them. Statuses of unknown meaning become context, where a change in
 * them stops a pass. */
void ra_missing_answers_report(const RaMissingAnswers *missing, const RaRowsTarget *target);
