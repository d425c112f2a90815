/* Extracts one float, the scale, from each block of any type, so that the f32, f16 and bf16 kernels
 * can check all types. */
#pragma once

#include "tensor/gguf/types.h"

typedef enum { RA_AS_F32, RA_AS_F16, RA_AS_BF16, RA_AS_INTEGER } RaScaleEncoding;

/* One scale for each block. It is zero only if all the block's values are zero, and finite only if
 * all the scales stored in the block are finite. */
typedef struct {
    const uint8_t *bytes; /* little-endian */
    RaScaleEncoding encoding;
    size_t width; /* bytes per scale */
    size_t count;
} RaScales;

typedef struct {
    const RaType *type;
    uint16_t byte_to_bf16[256]; /* for 8-bit floats, all of which bf16 stores exactly */
} RaScaleReader;

void ra_scale_reader_init(RaScaleReader *reader, const RaType *type);

/* The result points into `blocks` or into `scratch`, which needs 4 bytes for each block. */
RaScales ra_scales_extract(const RaScaleReader *reader, const uint8_t *blocks, size_t count,
                           uint8_t *scratch);
