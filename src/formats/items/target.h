/* Where the scores of a table of items go, and what the user said about it. */
#pragma once

#include "formats/rows/split_record.h"
#include "formats/source.h"

/* The score for --pass-at 5 of the column "correct" is correct_pass_at_5. */
#define RA_PASS_AT_INFIX "_pass_at_"

typedef struct {
    RaRowsTarget rows;
    const char *const *path; /* the keys that lead to the table, ended by NULL */
    RaItemOptions options;
    bool holds_answers; /* the rows are known to hold generated text */
} RaItemsTarget;
