#include "tensor/kld/kernels/partial.h"

#include <math.h>

const RaKldPartial ra_kld_empty_partial = {-INFINITY, -INFINITY, 0};

static const RaKldPartial not_a_number = {NAN, NAN, NAN};

/* The sum of two terms and each term's share of that sum, all as logarithms. */
typedef struct {
    double sum;
    double shares[2];
} LogSum;

static LogSum add_logarithms(double left, double right)
{
    double larger = fmax(left, right);
    if (larger == -INFINITY)
        return (LogSum){-INFINITY, {-INFINITY, -INFINITY}};
    double log_factor = log1p(exp(-fabs(left - right)));
    return (LogSum){larger + log_factor, {left - larger - log_factor, right - larger - log_factor}};
}

RaKldPartial ra_kld_partial_merge(RaKldPartial left, RaKldPartial right)
{
    const double within[2] = {left.divergence, right.divergence};
    if (isnan(within[0] + within[1]))
        return not_a_number;
    LogSum reference = add_logarithms(left.reference_log_sum, right.reference_log_sum);
    LogSum candidate = add_logarithms(left.candidate_log_sum, right.candidate_log_sum);
    double divergence = 0;
    for (int i = 0; i < 2; i++) {
        double share = exp(reference.shares[i]);
        if (share > 0)
            divergence += share * (within[i] + (reference.shares[i] - candidate.shares[i]));
    }
    return (RaKldPartial){reference.sum, candidate.sum, fmax(divergence, 0)};
}

/* The textbook formula, in doubles. It is slow, but accepts any logits. */
static RaKldPartial measure_directly(RaKldBlock block)
{
    RaKldBlockStats stats = ra_kld_plain.block_stats(block);
    double reference_sum = 0;
    double candidate_sum = 0;
    double weighted_sum = 0;
    for (size_t i = 0; i < block.count; i++) {
        double x = block.reference[i];
        double y = block.candidate[i];
        if (!(x < INFINITY && y < INFINITY))
            return not_a_number;
        x = x > -INFINITY ? x - stats.reference.highest : x;
        y = y > -INFINITY ? y - stats.candidate.highest : y;
        double weight = exp(x);
        reference_sum += weight;
        candidate_sum += exp(y);
        weighted_sum += weight > 0 ? weight * (x - y) : 0;
    }
    double divergence = reference_sum == 0 ? 0
                        : isinf(weighted_sum)
                            ? weighted_sum
                            : weighted_sum / reference_sum + log(candidate_sum / reference_sum);
    return (RaKldPartial){stats.reference.highest + log(reference_sum),
                          stats.candidate.highest + log(candidate_sum), fmax(divergence, 0)};
}

/* The divergence is log1p(E[d] + E[excess]) - E[d], with d as in RaKldMoments. This subtraction
 * loses precision when all d share a large offset. In that case the offset is added to the
 * candidate's shift, and the block is summed again. */
static RaKldPartial measure_with_kernel(const RaKldKernel *kernel, RaKldBlock block,
                                        RaKldShifts shifts)
{
    const double max_cancellation = 8;
    const double negligible = 1e-9;
    for (int attempt = 0; attempt < 2; attempt++) {
        RaKldMoments sums = kernel->moments(block, shifts);
        double excess = sums.excess / sums.weight;
        double difference = sums.difference / sums.weight;
        double offset = log1p(difference + excess);
        double divergence = offset - difference;
        /* With offset <= -2, the argument of log1p() is too close to -1 to be accurate. */
        if (excess <= max_cancellation * divergence + negligible && offset > -2) {
            double log_sum = log(sums.weight);
            return (RaKldPartial){shifts.reference + log_sum, shifts.candidate + log_sum + offset,
                                  fmax(divergence, 0)};
        }
        if (!(fabs(offset) <= log(RA_KLD_MAX_BLOCK)))
            break;
        shifts.candidate += (float)offset;
    }
    return measure_directly(block);
}

static RaKldBlock slice(RaKldBlock block, size_t start, size_t end)
{
    return (RaKldBlock){block.reference + start, block.candidate + start, end - start};
}

/* The first `in_range` entries are within RA_KLD_EXP_RANGE of their shifts, so the kernel can
 * process them. The other entries take the slow path. */
static RaKldPartial measure_partitioned(const RaKldKernel *kernel, RaKldBlock block,
                                        size_t in_range, RaKldShifts shifts)
{
    size_t kernel_count = in_range - in_range % RA_KLD_LANES;
    if (kernel_count == 0)
        return measure_directly(block);
    RaKldPartial partial = measure_with_kernel(kernel, slice(block, 0, kernel_count), shifts);
    if (kernel_count == block.count)
        return partial;
    return ra_kld_partial_merge(partial, measure_directly(slice(block, kernel_count, block.count)));
}

static bool is_in_range(float logit, float shift)
{
    return shift - logit <= RA_KLD_EXP_RANGE;
}

RaKldPartial ra_kld_partial_measure(const RaKldKernel *kernel, RaKldBlock block,
                                    RaKldBlockStats stats, RaKldScratch *scratch)
{
    RaKldShifts shifts = {stats.reference.highest, stats.candidate.highest};
    if (is_in_range(stats.reference.lowest, shifts.reference) &&
        is_in_range(stats.candidate.lowest, shifts.candidate))
        return measure_partitioned(kernel, block, block.count, shifts);

    /* Move the entries that the kernel can process to the front. */
    size_t in_range = 0;
    size_t out_of_range_start = block.count;
    for (size_t i = 0; i < block.count; i++) {
        float x = block.reference[i];
        float y = block.candidate[i];
        size_t place = is_in_range(x, shifts.reference) && is_in_range(y, shifts.candidate)
                           ? in_range++
                           : --out_of_range_start;
        scratch->reference[place] = x;
        scratch->candidate[place] = y;
    }
    RaKldBlock partitioned = {scratch->reference, scratch->candidate, block.count};
    return measure_partitioned(kernel, partitioned, in_range, shifts);
}
