#include "tensor/kld/content.h"

#include <glib.h>

#define MIN_TOKEN_ID 128.0F    /* some id in a text is larger, and real logits rarely are */
#define LOWEST_LABEL (-100.0F) /* marks a position that a loss ignores */
#define SUM_TOLERANCE 0.05     /* for probabilities that were rounded to BF16 */

static bool is_between_0_and_1(RaKldBounds bounds)
{
    return bounds.lowest >= 0 && bounds.highest <= 1;
}

void ra_row_evidence_add(RaRowEvidence *evidence, const float *values, size_t count,
                         RaKldBounds bounds)
{
    evidence->bounds.lowest = MIN(evidence->bounds.lowest, bounds.lowest);
    evidence->bounds.highest = MAX(evidence->bounds.highest, bounds.highest);
    if (is_between_0_and_1(evidence->bounds) && bounds.highest > 0)
        for (size_t i = 0; i < count && evidence->sum <= 1 + SUM_TOLERANCE; i++)
            evidence->sum += values[i];
    if (bounds.highest >= MIN_TOKEN_ID)
        for (size_t i = 0; i < count && !evidence->has_fraction; i++)
            evidence->has_fraction = values[i] != floorf(values[i]);
}

RaRowContent ra_row_content(const RaRowEvidence *evidence)
{
    RaKldBounds bounds = evidence->bounds;
    if (bounds.lowest == bounds.highest)
        return RA_ROW_CONSTANT;
    /* The probabilities of only the top tokens sum to less than 1. */
    if (is_between_0_and_1(bounds) && evidence->sum <= 1 + SUM_TOLERANCE)
        return RA_ROW_PROBABILITIES;
    bool are_ids =
        bounds.highest >= MIN_TOKEN_ID && bounds.lowest >= LOWEST_LABEL && !evidence->has_fraction;
    return are_ids ? RA_ROW_TOKEN_IDS : RA_ROW_LOGITS;
}
