#include "tensor/scan/model/halves.h"

#include "tensor/floats.h"

#include <math.h>

const char *const ra_f32_kind_words[] = {
    "",  "genuine_f32", "widened_bf16", "widened_f16", "f16_in_high_half", "mixed", "undecidable",
    NULL};
const char *const ra_f32_kind_phrases[] = {"",
                                           "genuine f32",
                                           "widened bf16",
                                           "widened f16",
                                           "f16 in the high half",
                                           "mixed",
                                           "not decidable alone",
                                           NULL};

enum {
    F16_NORMAL = 0x400, /* the least magnitude, as bits, that is not subnormal */
    BINADE = 128,       /* the bf16 values from one power of two to the next */
};

/* The high halves of the values that are not zero and whose low halves are. */
typedef struct {
    uint32_t count, negatives;
    uint32_t distinct, distinct_normal; /* magnitudes */
    uint32_t least;                     /* magnitude */
    uint32_t normal_bits;               /* set in any magnitude that is normal as f16 */
    bool is_on_grid;                    /* as f32, all are multiples of 1/256 up to 256 */
    double lower, median, upper;        /* quartiles, as powers of two of the f32 reading */
} Highs;

static void find_quartiles(const uint32_t *histogram, Highs *highs)
{
    double *quartiles[] = {&highs->lower, &highs->median, &highs->upper};
    uint32_t seen = 0;
    for (unsigned magnitude = highs->least, next = 0; magnitude < 0x8000 && next < 3; magnitude++)
        for (seen += histogram[magnitude]; next < 3 && 4 * seen > (next + 1) * highs->count;)
            *quartiles[next++] = (double)magnitude / BINADE - 127;
}

static Highs describe_highs(const uint8_t *sample, size_t count)
{
    Highs highs = {.least = 0x8000, .is_on_grid = true};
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
        highs.least = MIN(highs.least, magnitude);
        highs.distinct_normal += magnitude >= F16_NORMAL;
        highs.normal_bits |= magnitude >= F16_NORMAL ? magnitude : 0;
        float steps = 256 * ra_widen_bf16(magnitude);
        highs.is_on_grid &= steps <= 256 * 256 && steps == floorf(steps);
    }
    find_quartiles(histogram, &highs);
    return highs;
}

/* bf16 has three bits fewer than f16, so f16 that was made from it ends in three zeros. Eight
 * healthy values do that once in 16 million, unless they are FP8 or round numbers. */
static bool is_bf16_as_f16(const Highs *highs)
{
    return highs->distinct_normal >= 8 && (highs->normal_bits & 0xF) == 0x8 && !highs->is_on_grid;
}

/* Misread as f32, each power of two of an f16 becomes eight. */
static bool has_odd_magnitudes(const Highs *highs)
{
    return highs->distinct >= 16 &&
           (highs->median < -30 || highs->median > 16 || highs->upper - highs->lower > 8);
}

/* Whether the f16 reading is nothing that training leaves: both signs with a gap around zero, or
 * values that keep within a few percent of some number well above 1. */
static bool is_implausible_as_f16(const Highs *highs)
{
    bool is_signed = 10 * MIN(highs->negatives, highs->count - highs->negatives) >= highs->count;
    return highs->distinct >= 16 &&
           (is_signed || (highs->median >= -3 && highs->upper - highs->lower <= 1));
}

/* What the low halves alone can tell. */
static RaF32Kind kind_by_lows(const RaTally *tally)
{
    uint64_t values = tally->blocks - tally->lows.zeros;
    uint64_t zero_lows = tally->lows.zero_lows - tally->lows.zeros;
    if (zero_lows == values)
        return RA_F32_UNDECIDABLE;
    /* By chance, one low half in 8 is zero in f16, and one in 65,536 in f32. */
    if ((tally->lows.any_bits & 0x1FFF) == 0)
        return zero_lows <= 8 + values / 3 ? RA_F32_WIDENED_F16 : RA_F32_MIXED;
    return zero_lows <= 1 + values / 50 ? RA_F32_GENUINE : RA_F32_MIXED;
}

bool ra_halves_need_sample(const RaTally *tally)
{
    RaF32Kind kind = kind_by_lows(tally);
    return kind == RA_F32_UNDECIDABLE || kind == RA_F32_MIXED;
}

RaHalves ra_halves_classify(const RaTally *tally, const uint8_t *sample, size_t count)
{
    RaF32Kind kind = kind_by_lows(tally);
    if (!ra_halves_need_sample(tally))
        return (RaHalves){.kind = kind};
    Highs highs = describe_highs(sample, count);
    if (kind == RA_F32_MIXED)
        return (RaHalves){.kind = kind,
                          .doubt = is_bf16_as_f16(&highs) ? RA_DOUBT_PART : RA_DOUBT_NONE};
    if (isnan(tally->high_squares))
        return (RaHalves){.kind = RA_F32_WIDENED_BF16};
    if (is_bf16_as_f16(&highs))
        return (RaHalves){.kind = RA_F32_HIGH_HALF};
    if (has_odd_magnitudes(&highs))
        return (RaHalves){.kind = kind, .doubt = RA_DOUBT_MAGNITUDES};
    return (RaHalves){.kind = is_implausible_as_f16(&highs) ? RA_F32_WIDENED_BF16 : kind};
}

double ra_halves_rms(const RaTally *tally)
{
    return sqrt(tally->high_squares / (double)tally->blocks);
}

double ra_halves_zero_low_share(const RaTally *tally)
{
    return (double)tally->lows.zero_lows / (double)tally->blocks;
}
