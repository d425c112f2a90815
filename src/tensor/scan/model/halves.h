/* What the values of an F32 tensor were before, going by their bits.
 *
 * A converter that puts f16 bits in the high half of each value leaves the low halves zero. So does
 * one that widens bf16, and rightly. Only the high halves can tell the two apart, and not always.
 */
#pragma once

#include "tensor/scan/kernels/tally.h"

typedef enum {
    RA_F32_NONE, /* not F32, or not read */
    RA_F32_GENUINE,
    RA_F32_WIDENED_BF16,
    RA_F32_WIDENED_F16,
    RA_F32_HIGH_HALF,
    RA_F32_MIXED,
    RA_F32_UNDECIDABLE,
    RA_F32_KINDS,
} RaF32Kind;

/* Both indexed by the enum: for programs, and for people. */
extern const char *const ra_f32_kind_words[];
extern const char *const ra_f32_kind_phrases[];

/* Evidence of f16 bits that a healthy tensor can also show. */
typedef enum { RA_DOUBT_NONE, RA_DOUBT_MAGNITUDES, RA_DOUBT_PART } RaDoubt;

typedef struct {
    RaF32Kind kind;
    RaDoubt doubt;
    bool is_from_source; /* the kind was settled by a comparison */
} RaHalves;

/* Whether ra_halves_classify() will look at the sample. */
bool ra_halves_need_sample(const RaTally *tally);

/* `sample` holds `count` of the tensor's values, as they are in the file. */
RaHalves ra_halves_classify(const RaTally *tally, const uint8_t *sample, size_t count);

/* The RMS of the high halves read as f16, or NaN. */
double ra_halves_rms(const RaTally *tally);

double ra_halves_zero_low_share(const RaTally *tally);
