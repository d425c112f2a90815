/* Reduces blocks of any type to one float each, so that three kernels serve all types. */
#pragma once

#include "tensor/gguf/types.h"

typedef enum { RA_AS_F32, RA_AS_F16, RA_AS_BF16, RA_AS_INTEGER } RaScaleEncoding;

/* A block's float is zero only if all its values are, and finite only if all its scales are. */
typedef struct {
    const uint8_t *bytes; /* little-endian */
    RaScaleEncoding encoding;
    size_t width; /* the bytes of each */
    size_t count;
} RaScales;

typedef struct {
    const RaType *type;
    uint16_t byte_to_bf16[256]; /* for 8-bit floats, each as bf16, which holds them all */
} RaScaleReader;

void ra_scale_reader_init(RaScaleReader *reader, const RaType *type);

/* The result lies in `blocks`, or in `scratch`, which has 4 bytes for each block. */
RaScales ra_scales_extract(const RaScaleReader *reader, const uint8_t *blocks, size_t count,
                           uint8_t *scratch);
