#include "tensor/scan/kernels/scales.h"

#include "tensor/floats.h"

void ra_scale_reader_init(RaScaleReader *reader, const RaType *type)
{
    RaDequantise *widen = type->scale == RA_SCALE_F8          ? type->dequantise
                          : type->scale == RA_SCALE_E8M0      ? ra_dequantise_e8m0
                          : type->scale == RA_SCALE_FOUR_E4M3 ? ra_dequantise_e4m3
                                                              : NULL;
    reader->type = type;
    for (unsigned i = 0; widen && i < 256; i++) {
        float value;
        widen(&(uint8_t){(uint8_t)i}, &value);
        reader->byte_to_bf16[i] = (uint16_t)(ra_float_bits(value) >> 16);
    }
    /* E8M0 cannot express zero. A block of zeros has its smallest value, 2^-127, so read that as
     * zero. */
    if (type->scale == RA_SCALE_E8M0)
        reader->byte_to_bf16[0] = 0;
}

/* Returns the bits of one block's scale. `at` points to where the block stores it. */
typedef uint32_t ReadScale(const RaScaleReader *reader, const uint8_t *at);

static inline uint32_t one_f16(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    return ra_load_u16(at);
}

static inline uint32_t one_f32(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    return ra_load_u32(at);
}

static inline uint32_t one_byte(const RaScaleReader *reader, const uint8_t *at)
{
    return reader->byte_to_bf16[*at];
}

static inline uint32_t one_f64(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    float value;
    ra_dequantise_f64(at, &value);
    return ra_float_bits(value);
}

/* The block stores a step and a minimum. Returns the step, unless the minimum is NaN or Inf. */
static inline uint32_t two_f16(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    uint32_t step = ra_load_u16(at) & 0x7FFF;
    uint32_t minimum = ra_load_u16(at + 2) & 0x7FFF;
    if (G_UNLIKELY(minimum >= 0x7C00))
        return minimum;
    /* A block of equal nonzero values has a step of zero. Return the smallest f16 for it, so that
     * it does not count as a block of zeros. */
    return G_LIKELY(step != 0) ? step : minimum != 0;
}

/* Returns the larger magnitude. With the sign cleared, floats have the same order as their bits,
 * and NaN is the largest. */
static inline uint32_t two_f32(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    return MAX(ra_load_u32(at) & 0x7FFFFFFF, ra_load_u32(at + 4) & 0x7FFFFFFF);
}

static inline uint32_t four_bytes(const RaScaleReader *reader, const uint8_t *at)
{
    return reader
        ->byte_to_bf16[MAX(MAX(at[0] & 0x7F, at[1] & 0x7F), MAX(at[2] & 0x7F, at[3] & 0x7F))];
}

static inline uint32_t nibbles(G_GNUC_UNUSED const RaScaleReader *reader, const uint8_t *at)
{
    return (uint32_t)(at[1] >> 4 | (at[3] & 0xF0) | (at[5] & 0xF0) << 4 | (at[7] & 0xF0) << 8);
}

/* Always inlined, so that each type gets its own loop with no indirect call. */
__attribute__((always_inline)) static inline RaScales
gather(ReadScale *read_scale, RaScaleEncoding encoding, const RaScaleReader *reader,
       const uint8_t *blocks, size_t count, uint8_t *restrict scratch)
{
    size_t width = encoding == RA_AS_F32 ? 4 : 2;
    size_t stride = reader->type->block_bytes;
    const uint8_t *first = blocks + reader->type->scale_offset;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = GUINT32_TO_LE(read_scale(reader, first + i * stride));
        memcpy(scratch + i * width, &bits, width);
    }
    return (RaScales){scratch, encoding, width, count};
}

RaScales ra_scales_extract(const RaScaleReader *reader, const uint8_t *blocks, size_t count,
                           uint8_t *scratch)
{
    bool is_block = reader->type->block_values > 1;
    switch (reader->type->scale) {
    case RA_SCALE_F32:
        return is_block ? gather(one_f32, RA_AS_F32, reader, blocks, count, scratch)
                        : (RaScales){blocks, RA_AS_F32, 4, count};
    case RA_SCALE_F16:
        return is_block ? gather(one_f16, RA_AS_F16, reader, blocks, count, scratch)
                        : (RaScales){blocks, RA_AS_F16, 2, count};
    case RA_SCALE_BF16:
        return (RaScales){blocks, RA_AS_BF16, 2, count};
    case RA_SCALE_F8:
    case RA_SCALE_E8M0:
        return gather(one_byte, RA_AS_BF16, reader, blocks, count, scratch);
    case RA_SCALE_F64:
        return gather(one_f64, RA_AS_F32, reader, blocks, count, scratch);
    case RA_SCALE_TWO_F32:
        return gather(two_f32, RA_AS_F32, reader, blocks, count, scratch);
    case RA_SCALE_TWO_F16:
        return gather(two_f16, RA_AS_F16, reader, blocks, count, scratch);
    case RA_SCALE_NIBBLES:
        return gather(nibbles, RA_AS_F16, reader, blocks, count, scratch);
    case RA_SCALE_FOUR_E4M3:
        return gather(four_bytes, RA_AS_BF16, reader, blocks, count, scratch);
    case RA_SCALE_NONE:
        break;
    }
    return (RaScales){blocks, RA_AS_INTEGER, reader->type->block_bytes, count};
}
