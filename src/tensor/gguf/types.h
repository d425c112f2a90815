/* The table of storage types: those of ggml, and those of safetensors described in the same way. */
#pragma once

#include "tensor/gguf/dequantise.h"
#include "tensor/safetensors.h"

#define RA_MAX_BLOCK_VALUES 256

/* A quantised type stores values in blocks: small integers, and a scale that multiplies them. The
 * scale alone shows how large the values are and whether they are finite. */
typedef enum {
    RA_SCALE_NONE, /* integers, and floats that have no NaN */
    /* A plain float counts as a block of one value, which is its own scale. */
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

/* The largest errors that quantisation can explain. An error is the RMS difference over a group of
 * RA_MAX_BLOCK_VALUES values, divided by the largest value of the group. */
typedef struct {
    double overall; /* averaged over a tensor */
    double local;   /* in any one group */
    double span;    /* largest value / f16 scale; bounds the error when a scale underflows */
} RaQuantisationLoss;

typedef struct {
    const char *name;
    unsigned block_values;
    unsigned block_bytes;
    RaScaleFormat scale;
    unsigned scale_offset;    /* bytes from the start of the block */
    double gain;              /* RMS of values / RMS of scales, for normally distributed weights */
    RaDequantise *dequantise; /* NULL if the values cannot be decoded */
    RaQuantisationLoss loss;
} RaType;

extern const RaType *const ra_type_f32;

/* These return NULL for an unknown or retired type. A type that both formats have is the same
 * pointer from either. */
const RaType *ra_type_of_ggml(uint32_t id);
const RaType *ra_type_of_dtype(RaDtype dtype);

bool ra_type_is_quantised(const RaType *type);

/* Whether the stored values are the weights themselves. An 8-bit float or an integer usually needs
 * a scale from another tensor. */
bool ra_type_is_self_contained(const RaType *type);

/* The bytes that this many values take. `values` is a multiple of the block size. */
uint64_t ra_type_bytes(const RaType *type, uint64_t values);

/* Decodes `count` values, a multiple of the block size. The type must have a `dequantise`. */
void ra_type_to_floats(const RaType *type, const uint8_t *bytes, size_t count, float *out);
