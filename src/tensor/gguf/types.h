/* How a tensor's values are stored: the types of ggml, and those of safetensors in the same terms.
 */
#pragma once

#include "tensor/gguf/dequantise.h"
#include "tensor/safetensors.h"

#define RA_MAX_BLOCK_VALUES 256

/* What tells how large a block's values are, and whether they are finite. */
typedef enum {
    RA_SCALE_NONE, /* integers, and floats that have no NaN */
    /* A float is a block of one value, and its own scale. */
    RA_SCALE_F8,
    RA_SCALE_F64,
    RA_SCALE_F32,
    RA_SCALE_F16,
    RA_SCALE_BF16,
    RA_SCALE_TWO_F32, /* a complex number */
    RA_SCALE_TWO_F16, /* a step and a minimum */
    RA_SCALE_NIBBLES, /* an f16 in the top nibbles of four 16-bit words, lowest first */
    RA_SCALE_E8M0,
    RA_SCALE_FOUR_E4M3,
} RaScaleFormat;

/* The most that quantising explains. An error is an RMS over RA_MAX_BLOCK_VALUES values, as a
 * share of the largest of them. */
typedef struct {
    double overall; /* in a whole tensor */
    double local;   /* in any one place */
    double span;    /* the largest value over the f16 scale, which bounds what underflow loses */
} RaQuantisationLoss;

typedef struct {
    const char *name;
    unsigned block_values;
    unsigned block_bytes;
    RaScaleFormat scale;
    unsigned scale_offset; /* bytes from the start of the block */
    double gain;           /* the RMS of the values over that of the scales, for normal weights */
    RaDequantise *dequantise; /* NULL if there is none */
    RaQuantisationLoss loss;
} RaType;

extern const RaType *const ra_type_f32;

/* NULL for a type that is unknown or retired. A type that both formats have is one pointer. */
const RaType *ra_type_of_ggml(uint32_t id);
const RaType *ra_type_of_dtype(RaDtype dtype);

bool ra_type_is_quantised(const RaType *type);

/* Whether the stored values are the weights. Those of an 8-bit float or an integer usually need a
 * scale from another tensor. */
bool ra_type_is_self_contained(const RaType *type);

/* The size of so many values, which make whole blocks. */
uint64_t ra_type_bytes(const RaType *type, uint64_t values);

/* Converts `count` values, which make whole blocks. The type must have a `dequantise`. */
void ra_type_to_floats(const RaType *type, const uint8_t *bytes, size_t count, float *out);
