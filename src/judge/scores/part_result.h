/* Estimates for one score or pool: its change, its interval, and the data that would settle it. */
#pragma once

#include "judge/scores/comparison.h"

/* How the scores of one metric are judged. */
typedef struct {
    RaBetter better;   /* unknown if a change either way counts, as it does in an audit */
    double confidence; /* of the intervals */
    double alpha;      /* a corrected p up to this is a real change */
    /* A p is multiplied by the number of tests in the verdict before it blocks. It is multiplied
     * only by the number of metrics before it stops a pass, so that timings cannot hide a loss. */
    double block_correction;
    double gap_correction;
} RaScoreRules;

/* How much worse the part's value became; negative if it became better. */
double ra_part_loss(const RaScorePart *part, const RaScoreRules *rules);

/* A pass, with the estimates filled in. */
RaTestResult ra_part_result(const RaScorePart *part, const RaScoreRules *rules);

/* Adds the items or samples that would settle a part that is undecided. */
void ra_add_data_needed(const RaScorePart *part, const RaScoreRules *rules, bool is_sampled,
                        RaSampleSize *size);
