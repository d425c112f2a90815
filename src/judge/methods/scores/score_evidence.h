/* Turns what two runs record about a score into an RaScoreChange, in the score's own unit. */
#pragma once

#include "judge/methods/scores/items.h"

/* From most to least. */
typedef enum {
    RA_BINARY_ITEMS, /* single items that are right or wrong */
    RA_OTHER_ITEMS,  /* grades, repeated answers or clusters */
    RA_COUNTS,
    RA_STANDARD_ERRORS,
    RA_NO_EVIDENCE,
} RaScoreEvidence;

/* The name of the test in JSON reports, indexed by the enum. */
extern const char *const ra_score_test_names[];

/* Adds the score to `change`, and says what it used. `items` may be NULL. With only totals, both
 * variances are those of two independent samples of items. */
RaScoreEvidence ra_add_score_evidence(RaScoreChange *change, const RaQuantity *earlier,
                                      const RaQuantity *later, const RaItemPairs *items);
