#include "tensor/kld/kernels/part.h"

#include <math.h>

const RaKldPart ra_kld_no_part = {-INFINITY, -INFINITY, 0};

static const RaKldPart not_a_number = {NAN, NAN, NAN};

/* Two masses as their sum and their shares of it, all as logarithms. */
typedef struct {
    double sum;
    double shares[2];
} Split;

static Split split(double left, double right)
{
    double larger = fmax(left, right);
    if (larger == -INFINITY)
        return (Split){-INFINITY, {-INFINITY, -INFINITY}};
    double rest = log1p(exp(-fabs(left - right)));
    return (Split){larger + rest, {left - larger - rest, right - larger - rest}};
}

RaKldPart ra_kld_part_join(RaKldPart left, RaKldPart right)
{
    const double within[2] = {left.divergence, right.divergence};
    if (isnan(within[0] + within[1]))
        return not_a_number;
    Split reference = split(left.reference_mass, right.reference_mass);
    Split candidate = split(left.candidate_mass, right.candidate_mass);
    double divergence = 0;
    for (int i = 0; i < 2; i++) {
        double share = exp(reference.shares[i]);
        if (share > 0)
            divergence += share * (within[i] + (reference.shares[i] - candidate.shares[i]));
    }
    return (RaKldPart){reference.sum, candidate.sum, fmax(divergence, 0)};
}

/* The textbook formula, in doubles, for any logits at all. */
static RaKldPart measure_directly(RaKldBlock block)
{
    RaKldSurvey survey = ra_kld_plain.survey(block);
    double reference_sum = 0;
    double candidate_sum = 0;
    double gaps = 0;
    for (size_t i = 0; i < block.count; i++) {
        double x = block.reference[i];
        double y = block.candidate[i];
        if (!(x < INFINITY && y < INFINITY))
            return not_a_number;
        x = x > -INFINITY ? x - survey.reference.highest : x;
        y = y > -INFINITY ? y - survey.candidate.highest : y;
        double weight = exp(x);
        reference_sum += weight;
        candidate_sum += exp(y);
        gaps += weight > 0 ? weight * (x - y) : 0;
    }
    double divergence = reference_sum == 0 ? 0
                        : isinf(gaps)      ? gaps
                                      : gaps / reference_sum + log(candidate_sum / reference_sum);
    return (RaKldPart){survey.reference.highest + log(reference_sum),
                       survey.candidate.highest + log(candidate_sum), fmax(divergence, 0)};
}

/* The divergence is log1p(E[d] + E[excess]) - E[d], which cancels when the gaps d share an offset.
 * Then the candidate's origin moves by that offset, and the block is summed again. */
static RaKldPart measure_in_lanes(const RaKldKernel *kernel, RaKldBlock block, RaKldOrigins origins)
{
    const double most_cancelled = 8;
    const double negligible = 1e-9;
    for (int attempt = 0; attempt < 2; attempt++) {
        RaKldMoments sums = kernel->moments(block, origins);
        double excess = sums.excess / sums.weight;
        double gap = sums.gap / sums.weight;
        double offset = log1p(gap + excess);
        double divergence = offset - gap;
        if (excess <= most_cancelled * divergence + negligible && offset > -2) {
            double mass = log(sums.weight);
            return (RaKldPart){origins.reference + mass, origins.candidate + mass + offset,
                               fmax(divergence, 0)};
        }
        if (!(fabs(offset) <= log(RA_KLD_BLOCK)))
            break;
        origins.candidate += (float)offset;
    }
    return measure_directly(block);
}

static RaKldBlock slice(RaKldBlock block, size_t start, size_t end)
{
    return (RaKldBlock){block.reference + start, block.candidate + start, end - start};
}

/* The first `near` entries are within the kernel's reach. */
static RaKldPart measure_sorted(const RaKldKernel *kernel, RaKldBlock block, size_t near,
                                RaKldOrigins origins)
{
    size_t in_lanes = near - near % RA_KLD_LANES;
    if (in_lanes == 0)
        return measure_directly(block);
    RaKldPart part = measure_in_lanes(kernel, slice(block, 0, in_lanes), origins);
    if (in_lanes == block.count)
        return part;
    return ra_kld_part_join(part, measure_directly(slice(block, in_lanes, block.count)));
}

static bool is_near(float logit, float origin)
{
    return origin - logit <= RA_KLD_REACH;
}

RaKldPart ra_kld_part_measure(const RaKldKernel *kernel, RaKldBlock block, RaKldSurvey survey,
                              RaKldScratch *scratch)
{
    RaKldOrigins origins = {survey.reference.highest, survey.candidate.highest};
    if (is_near(survey.reference.lowest, origins.reference) &&
        is_near(survey.candidate.lowest, origins.candidate))
        return measure_sorted(kernel, block, block.count, origins);

    size_t near = 0;
    size_t far = block.count;
    for (size_t i = 0; i < block.count; i++) {
        float x = block.reference[i];
        float y = block.candidate[i];
        size_t place =
            is_near(x, origins.reference) && is_near(y, origins.candidate) ? near++ : --far;
        scratch->reference[place] = x;
        scratch->candidate[place] = y;
    }
    RaKldBlock sorted = {scratch->reference, scratch->candidate, block.count};
    return measure_sorted(kernel, sorted, near, origins);
}
