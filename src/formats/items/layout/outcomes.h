/* Reads the cells of a column as outcomes: 1 or 0 in any spelling, or a grade. */
#pragma once

#include "base/json/json.h"

/* What the cells hold. Each element of a list counts as a cell. */
typedef struct {
    guint known;    /* the cells that are outcomes; the next four count some of these */
    guint binary;   /* 0 or 1 */
    guint in_unit;  /* from 0 to 1 */
    guint whole;    /* whole numbers */
    guint verdicts; /* words such as "pass" or "wrong", which show that 1 is the better outcome */
    guint passes;   /* the words for a pass, without those such as "ok" that may be a status */
    guint unknown;  /* other text. Empty cells and words such as "n/a" are not counted */
    guint lists;
    bool has_letter_grades; /* C, I and P: correct, incorrect and partly correct */
    bool reads_letters;
} RaOutcomeCounts;

/* A single letter is usually the choice among several answers, so it is an outcome only if
 * `reads_letters`. */
RaOutcomeCounts ra_outcomes_count(const GPtrArray *cells, bool reads_letters);

/* The outcome in one of the cells that were counted, or NaN if it has none. `cell` may be NULL. */
double ra_outcome_read(const RaOutcomeCounts *counts, const cJSON *cell);

static inline bool ra_outcomes_are_binary(const RaOutcomeCounts *counts)
{
    return counts->known > 0 && counts->binary == counts->known;
}
