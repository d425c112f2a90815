/* What the values of an F32 tensor were before, going by their bits.
 *
 * A converter that puts f16 bits in the high half of each value leaves the low halves zero. So does
 * one that widens bf16, and rightly. Only the high halves can tell the two apart, and not always.
 */
#pragma once

#include "tensor/scan/kernels/block_stats.h"

typedef enum {
    RA_F32_NONE, /* not F32, or not read */
    RA_F32_GENUINE,
    RA_F32_WIDENED_BF16,
    RA_F32_WIDENED_F16,
    RA_F32_HIGH_HALF,
    RA_F32_MIXED,
    RA_F32_UNDECIDABLE,
    RA_F32_KIND_COUNT,
} RaF32Kind;

/* Both indexed by the enum: for programs, and for people. */
extern const char *const ra_f32_kind_words[];
extern const char *const ra_f32_kind_phrases[];

/* Evidence of f16 bits that a healthy tensor can also show. */
typedef enum { RA_F16_HINT_NONE, RA_F16_HINT_MAGNITUDES, RA_F16_HINT_SOME_VALUES } RaF16Hint;

typedef struct {
    RaF32Kind kind;
    RaF16Hint f16_hint;
    bool is_confirmed_by_source; /* the kind was settled by a comparison */
} RaF32Diagnosis;

/* Whether ra_f32_diagnose() will look at the sample. */
bool ra_f32_needs_sample(const RaBlockStats *stats);

/* `sample` holds `count` of the tensor's values, as they are in the file. */
RaF32Diagnosis ra_f32_diagnose(const RaBlockStats *stats, const uint8_t *sample, size_t count);

/* The RMS of the high halves read as f16, or NaN. */
double ra_f32_rms_as_f16(const RaBlockStats *stats);

double ra_f32_zero_low_share(const RaBlockStats *stats);
