#include "tensor/scan/model/f32_kind.h"

#include "tensor/floats.h"

#include <math.h>

const char *const ra_f32_kind_words[] = {
    "",  "genuine_f32", "widened_bf16", "widened_f16", "f16_in_high_half", "mixed", "undecidable",
    NULL};

enum {
    MIN_NORMAL_F16 = 0x400,      /* the bits of the smallest f16 that is not subnormal */
    BF16_PER_POWER_OF_TWO = 128, /* how many bf16 values lie between two powers of two */
};

/* A summary of the high halves of the nonzero values whose low half is zero. A magnitude is a high
 * half without its sign bit. */
typedef struct {
    uint32_t count, negatives;
    uint32_t distinct, distinct_normal; /* numbers of different magnitudes */
    uint32_t min_magnitude;
    uint32_t normal_bits; /* the bitwise OR of the magnitudes that are normal as f16 */
    bool is_on_grid;      /* as F32, all are multiples of 1/256 up to 256 */
    double lower_quartile, median, upper_quartile; /* log2 of the magnitude as F32 */
} HighHalves;

static void find_quartiles(const uint32_t *histogram, HighHalves *highs)
{
    double *quartiles[] = {&highs->lower_quartile, &highs->median, &highs->upper_quartile};
    uint32_t seen = 0;
    for (unsigned magnitude = highs->min_magnitude, next = 0; magnitude < 0x8000 && next < 3;
         magnitude++)
        for (seen += histogram[magnitude]; next < 3 && 4 * seen > (next + 1) * highs->count;)
            *quartiles[next++] = (double)magnitude / BF16_PER_POWER_OF_TWO - 127;
}

static HighHalves summarise_high_halves(const uint8_t *sample, size_t count)
{
    HighHalves highs = {.min_magnitude = 0x8000, .is_on_grid = true};
    g_autofree uint32_t *histogram = g_new0(uint32_t, 0x8000);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = ra_load_u32(sample + 4 * i);
        uint16_t magnitude = bits >> 16 & 0x7FFF;
        if (bits << 16 != 0 || magnitude == 0)
            continue;
        highs.count++;
        highs.negatives += bits >> 31;
        if (histogram[magnitude]++ > 0)
            continue;
        highs.distinct++;
        highs.min_magnitude = MIN(highs.min_magnitude, magnitude);
        highs.distinct_normal += magnitude >= MIN_NORMAL_F16;
        highs.normal_bits |= magnitude >= MIN_NORMAL_F16 ? magnitude : 0;
        float steps = 256 * ra_widen_bf16(magnitude);
        highs.is_on_grid &= steps <= 256 * 256 && steps == floorf(steps);
    }
    find_quartiles(histogram, &highs);
    return highs;
}

/* bf16 has three fewer mantissa bits than f16, so an f16 converted from bf16 ends in three zero
 * bits. The chance that eight healthy values all end that way is 1 in 16 million, unless they came
 * from FP8 or are round numbers. */
static bool looks_like_f16_from_bf16(const HighHalves *highs)
{
    return highs->distinct_normal >= 8 && (highs->normal_bits & 0xF) == 0x8 && !highs->is_on_grid;
}

/* When f16 bits are misread as F32, each factor of 2 between values becomes a factor of 2^8. */
static bool has_odd_magnitudes(const HighHalves *highs)
{
    return highs->distinct >= 16 && (highs->median < -30 || highs->median > 16 ||
                                     highs->upper_quartile - highs->lower_quartile > 8);
}

/* Whether the values, read as f16, are unlike any trained weights: they have both signs with a gap
 * around zero, or they all lie within a few percent of a number well above 1. */
static bool is_implausible_as_f16(const HighHalves *highs)
{
    bool has_both_signs =
        10 * MIN(highs->negatives, highs->count - highs->negatives) >= highs->count;
    return highs->distinct >= 16 &&
           (has_both_signs ||
            (highs->median >= -3 && highs->upper_quartile - highs->lower_quartile <= 1));
}

/* The kind as far as the low halves show it. */
static RaF32Kind kind_from_low_halves(const RaBlockStats *stats)
{
    uint64_t values = stats->blocks - stats->lows.zeros;
    uint64_t zero_lows = stats->lows.zero_lows - stats->lows.zeros;
    if (zero_lows == values)
        return RA_F32_UNDECIDABLE;
    /* By chance, one low half in 8 is zero in widened f16, and one in 65,536 in genuine F32. */
    if ((stats->lows.or_of_lows & 0x1FFF) == 0)
        return zero_lows <= 8 + values / 3 ? RA_F32_WIDENED_F16 : RA_F32_MIXED;
    return zero_lows <= 1 + values / 50 ? RA_F32_GENUINE : RA_F32_MIXED;
}

bool ra_f32_needs_sample(const RaBlockStats *stats)
{
    RaF32Kind kind = kind_from_low_halves(stats);
    return kind == RA_F32_UNDECIDABLE || kind == RA_F32_MIXED;
}

RaF32Diagnosis ra_f32_diagnose(const RaBlockStats *stats, const uint8_t *sample, size_t count)
{
    RaF32Kind kind = kind_from_low_halves(stats);
    if (!ra_f32_needs_sample(stats))
        return (RaF32Diagnosis){.kind = kind};
    HighHalves highs = summarise_high_halves(sample, count);
    if (kind == RA_F32_MIXED)
        return (RaF32Diagnosis){.kind = kind,
                                .f16_hint = looks_like_f16_from_bf16(&highs)
                                                ? RA_F16_HINT_SOME_VALUES
                                                : RA_F16_HINT_NONE};
    if (isnan(stats->high_half_squares))
        return (RaF32Diagnosis){.kind = RA_F32_WIDENED_BF16};
    if (looks_like_f16_from_bf16(&highs))
        return (RaF32Diagnosis){.kind = RA_F32_HIGH_HALF};
    if (has_odd_magnitudes(&highs))
        return (RaF32Diagnosis){.kind = kind, .f16_hint = RA_F16_HINT_MAGNITUDES};
    return (RaF32Diagnosis){.kind = is_implausible_as_f16(&highs) ? RA_F32_WIDENED_BF16 : kind};
}

double ra_f32_rms_as_f16(const RaBlockStats *stats)
{
    return sqrt(stats->high_half_squares / (double)stats->blocks);
}

double ra_f32_zero_low_share(const RaBlockStats *stats)
{
    return (double)stats->lows.zero_lows / (double)stats->blocks;
}
