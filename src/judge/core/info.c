#include "judge/core/info.h"

#include "record/names/infer_kind.h"

/* The first run that has a quantity determines what it is, so that a later run cannot turn a
 * deterministic quantity into a noisy one. */
void ra_set_info(RaAlignedQuantity *quantity, guint run_count, const bool *uses_sampled_decoding)
{
    guint first = 0;
    while (!quantity->in_run[first])
        first++;
    const RaQuantity *measured = quantity->in_run[first];
    quantity->info = ra_infer_info(ra_aligned_key(quantity, run_count)->path, measured->info);
    if (quantity->info.kind == RA_KIND_SCORE && uses_sampled_decoding[first] &&
        !measured->info.expected)
        quantity->info.expected = RA_CLASS_NOISY;
    if (quantity->criteria.better != RA_BETTER_UNKNOWN) {
        quantity->info.better = quantity->criteria.better;
        quantity->info.better_source = RA_FROM_POLICY;
    }
}
