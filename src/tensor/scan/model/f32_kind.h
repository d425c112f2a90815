/* Infers from the bits of an F32 tensor which format its values were converted from.
 *
 * The "high half" of an F32 value is its upper 16 bits, and the "low half" its lower 16. A faulty
 * converter copies f16 bits into the high half and leaves the low half zero. A correct conversion
 * from bf16 also leaves the low half zero. Only the high halves can distinguish the two cases, and
 * not always. */
#pragma once

#include "tensor/scan/kernels/block_stats.h"

typedef enum {
    RA_F32_NONE, /* not F32, or not read */
    RA_F32_GENUINE,
    RA_F32_WIDENED_BF16,
    RA_F32_WIDENED_F16,
    RA_F32_HIGH_HALF,   /* the fault: f16 bits in the high half */
    RA_F32_MIXED,       /* more low halves are zero than chance explains, but not all */
    RA_F32_UNDECIDABLE, /* either RA_F32_WIDENED_BF16 or RA_F32_HIGH_HALF */
    RA_F32_KIND_COUNT,
} RaF32Kind;

/* The name of each RaF32Kind in JSON. */
extern const char *const ra_f32_kind_words[];

/* Weak evidence of f16 bits in the high half, which a healthy tensor can also show. */
typedef enum {
    RA_F16_HINT_NONE,
    RA_F16_HINT_MAGNITUDES,  /* read as F32, the values have unusual magnitudes */
    RA_F16_HINT_SOME_VALUES, /* part of the tensor looks like f16 bits */
} RaF16Hint;

typedef struct {
    RaF32Kind kind;
    RaF16Hint f16_hint;
    bool is_confirmed_by_source; /* the comparison with the source decided `kind` */
} RaF32Diagnosis;

/* Whether ra_f32_diagnose() needs a sample of the values. */
bool ra_f32_needs_sample(const RaBlockStats *stats);

/* `sample` has `count` of the tensor's values, in the file's encoding. */
RaF32Diagnosis ra_f32_diagnose(const RaBlockStats *stats, const uint8_t *sample, size_t count);

/* The RMS of the high halves read as f16, or NaN. */
double ra_f32_rms_as_f16(const RaBlockStats *stats);

/* The fraction of the values whose low half is zero. */
double ra_f32_zero_low_share(const RaBlockStats *stats);
