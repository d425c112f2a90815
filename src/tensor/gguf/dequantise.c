#include "tensor/gguf/dequantise.h"

#include "tensor/file.h"
#include "tensor/floats.h"

#include <float.h>
#include <math.h>

enum { SMALL_BLOCK = 32, LARGE_BLOCK = 256 }; /* values per block */

static float f16_at(const uint8_t *bytes)
{
    return ra_widen_f16(ra_load_u16(bytes));
}

static float f32_at(const uint8_t *bytes)
{
    return ra_float_from_bits(ra_load_u32(bytes));
}

/* Clamps, so that a finite double does not become an infinite float. */
void ra_dequantise_f64(const uint8_t *block, float *out)
{
    uint64_t bits = ra_little_endian(block, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    *out = (float)(isfinite(value) ? CLAMP(value, -FLT_MAX, FLT_MAX) : value);
}

void ra_dequantise_f32(const uint8_t *block, float *out)
{
    *out = f32_at(block);
}

void ra_dequantise_f16(const uint8_t *block, float *out)
{
    *out = f16_at(block);
}

void ra_dequantise_bf16(const uint8_t *block, float *out)
{
    *out = ra_widen_bf16(ra_load_u16(block));
}

/* An 8-bit float is decoded as an f16 with fewer bits, then multiplied by a power of two to correct
 * for its exponent bias. */
void ra_dequantise_e5m2(const uint8_t *block, float *out)
{
    *out = ra_widen_f16((uint16_t)(*block << 8));
}

static float e4m3_as_f16(uint8_t bits)
{
    return ra_widen_f16((uint16_t)((bits & 0x80) << 8 | (bits & 0x7F) << 7));
}

void ra_dequantise_e4m3(const uint8_t *block, float *out)
{
    *out = (*block & 0x7F) == 0x7F ? NAN : e4m3_as_f16(*block) * 256;
}

/* FNUZ types have no infinity, and use the bits of -0 for their only NaN. */
void ra_dequantise_e4m3_fnuz(const uint8_t *block, float *out)
{
    *out = *block == 0x80 ? NAN : e4m3_as_f16(*block) * 128;
}

void ra_dequantise_e5m2_fnuz(const uint8_t *block, float *out)
{
    bool has_max_exponent = (*block & 0x7C) == 0x7C;
    float value = ra_widen_f16((uint16_t)((has_max_exponent ? *block - 4 : *block) << 8));
    *out = *block == 0x80 ? NAN : value * (has_max_exponent ? 1.0F : 0.5F);
}

void ra_dequantise_e8m0(const uint8_t *block, float *out)
{
    *out = *block == 0xFF ? NAN : ldexpf(1, *block - 127);
}

/* A code is the small integer that stores one value. Every type packs its codes in the same way:
 * `width` bytes store the first `width` codes in their lowest `bits` bits, the next `width` codes
 * in the bits above those, and so on. */
typedef struct {
    unsigned bits;
    unsigned width;
    unsigned shift; /* where these bits go in the code, for codes that are stored in two parts */
} Packing;

static inline void unpack(const uint8_t *restrict bytes, Packing packing, unsigned count,
                          uint8_t *restrict codes)
{
    unsigned mask = (1U << packing.bits) - 1;
    for (const uint8_t *end = codes + count; codes < end; bytes += packing.width)
        for (unsigned low = 0; low < 8; low += packing.bits, codes += packing.width)
            for (unsigned i = 0; i < packing.width; i++)
                codes[i] |= (uint8_t)((bytes[i] >> low & mask) << packing.shift);
}

static inline void decode_centred(const uint8_t *restrict codes, unsigned count, int zero,
                                  float step, float *restrict out)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = step * (float)(codes[i] - zero);
}

static inline void decode_with_minimum(const uint8_t *restrict codes, unsigned count, float minimum,
                                       float step, float *restrict out)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = step * (float)codes[i] + minimum;
}

static void decode_signed_bytes(const uint8_t *codes, unsigned count, float step, float *out)
{
    for (unsigned i = 0; i < count; i++)
        out[i] = step * (float)(int8_t)codes[i];
}

/* Decodes 32 codes of 4 bits, each an index into a table of 16 levels. */
static void decode_levels(const uint8_t *bytes, const int8_t *levels, float step, float *out)
{
    uint8_t codes[SMALL_BLOCK] = {0};
    unpack(bytes, (Packing){4, 16, 0}, SMALL_BLOCK, codes);
    for (unsigned i = 0; i < SMALL_BLOCK; i++)
        out[i] = step * (float)levels[codes[i]];
}

void ra_dequantise_q4_0(const uint8_t *block, float *out)
{
    uint8_t codes[SMALL_BLOCK] = {0};
    unpack(block + 2, (Packing){4, 16, 0}, SMALL_BLOCK, codes);
    decode_centred(codes, SMALL_BLOCK, 8, f16_at(block), out);
}

void ra_dequantise_q4_1(const uint8_t *block, float *out)
{
    uint8_t codes[SMALL_BLOCK] = {0};
    unpack(block + 4, (Packing){4, 16, 0}, SMALL_BLOCK, codes);
    decode_with_minimum(codes, SMALL_BLOCK, f16_at(block + 2), f16_at(block), out);
}

void ra_dequantise_q5_0(const uint8_t *block, float *out)
{
    uint8_t codes[SMALL_BLOCK] = {0};
    unpack(block + 2, (Packing){1, 1, 4}, SMALL_BLOCK, codes);
    unpack(block + 6, (Packing){4, 16, 0}, SMALL_BLOCK, codes);
    decode_centred(codes, SMALL_BLOCK, 16, f16_at(block), out);
}

void ra_dequantise_q5_1(const uint8_t *block, float *out)
{
    uint8_t codes[SMALL_BLOCK] = {0};
    unpack(block + 4, (Packing){1, 1, 4}, SMALL_BLOCK, codes);
    unpack(block + 8, (Packing){4, 16, 0}, SMALL_BLOCK, codes);
    decode_with_minimum(codes, SMALL_BLOCK, f16_at(block + 2), f16_at(block), out);
}

void ra_dequantise_q8_0(const uint8_t *block, float *out)
{
    decode_signed_bytes(block + 2, SMALL_BLOCK, f16_at(block), out);
}

static const int8_t iq4_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                    1,    13,   25,  38,  53,  69,  89,  113};

void ra_dequantise_iq4_nl(const uint8_t *block, float *out)
{
    decode_levels(block + 2, iq4_levels, f16_at(block), out);
}

void ra_dequantise_mxfp4(const uint8_t *block, float *out)
{
    static const int8_t twice_e2m1[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
    float scale;
    ra_dequantise_e8m0(block, &scale);
    decode_levels(block + 1, twice_e2m1, scale / 2, out);
}

/* A large block is divided into groups. Each group's step is a small multiple of the block's scale.
 */

void ra_dequantise_q2_k(const uint8_t *block, float *out)
{
    uint8_t codes[LARGE_BLOCK] = {0};
    unpack(block + 16, (Packing){2, 32, 0}, LARGE_BLOCK, codes);
    float step = f16_at(block + 80);
    float minimum = -f16_at(block + 82);
    for (unsigned group = 0; group < 16; group++)
        decode_with_minimum(codes + 16 * group, 16, minimum * (float)(block[group] >> 4),
                            step * (float)(block[group] & 15), out + 16 * group);
}

void ra_dequantise_q3_k(const uint8_t *block, float *out)
{
    uint8_t codes[LARGE_BLOCK] = {0};
    uint8_t steps[16] = {0};
    unpack(block, (Packing){1, 32, 2}, LARGE_BLOCK, codes);
    unpack(block + 32, (Packing){2, 32, 0}, LARGE_BLOCK, codes);
    unpack(block + 96, (Packing){4, 8, 0}, 16, steps);
    unpack(block + 104, (Packing){2, 4, 4}, 16, steps);
    float step = f16_at(block + 108);
    for (unsigned group = 0; group < 16; group++)
        decode_centred(codes + 16 * group, 16, 4, step * (float)(steps[group] - 32),
                       out + 16 * group);
}

/* Eight 6-bit steps and eight 6-bit minima share 12 bytes. Groups 0 to 3 use the low 6 bits of the
 * first eight bytes. Groups 4 to 7 use the top 2 bits of those bytes, above a nibble from the last
 * four bytes. */
static void decode_eight_groups(const uint8_t *block, const uint8_t *codes, float *out)
{
    float step = f16_at(block);
    float minimum = -f16_at(block + 2);
    for (unsigned group = 0; group < 8; group++) {
        const uint8_t *bytes = block + 4 + group % 4;
        int step_code = group < 4 ? bytes[0] & 63 : (bytes[0] >> 6) << 4 | (bytes[8] & 15);
        int minimum_code = group < 4 ? bytes[4] & 63 : (bytes[4] >> 6) << 4 | bytes[8] >> 4;
        decode_with_minimum(codes + 32 * group, 32, minimum * (float)minimum_code,
                            step * (float)step_code, out + 32 * group);
    }
}

void ra_dequantise_q4_k(const uint8_t *block, float *out)
{
    uint8_t codes[LARGE_BLOCK] = {0};
    unpack(block + 16, (Packing){4, 32, 0}, LARGE_BLOCK, codes);
    decode_eight_groups(block, codes, out);
}

void ra_dequantise_q5_k(const uint8_t *block, float *out)
{
    uint8_t codes[LARGE_BLOCK] = {0};
    unpack(block + 16, (Packing){1, 32, 4}, LARGE_BLOCK, codes);
    unpack(block + 48, (Packing){4, 32, 0}, LARGE_BLOCK, codes);
    decode_eight_groups(block, codes, out);
}

void ra_dequantise_q6_k(const uint8_t *block, float *out)
{
    uint8_t codes[LARGE_BLOCK] = {0};
    unpack(block, (Packing){4, 64, 0}, LARGE_BLOCK, codes);
    unpack(block + 128, (Packing){2, 32, 4}, LARGE_BLOCK, codes);
    float step = f16_at(block + 208);
    for (unsigned group = 0; group < 16; group++)
        decode_centred(codes + 16 * group, 16, 32, step * (float)(int8_t)block[192 + group],
                       out + 16 * group);
}

void ra_dequantise_q8_k(const uint8_t *block, float *out)
{
    decode_signed_bytes(block + 4, LARGE_BLOCK, f32_at(block), out);
}

void ra_dequantise_iq4_xs(const uint8_t *block, float *out)
{
    uint8_t steps[8] = {0};
    unpack(block + 2, (Packing){2, 1, 4}, 8, steps);
    unpack(block + 4, (Packing){4, 1, 0}, 8, steps);
    float step = f16_at(block);
    for (unsigned group = 0; group < 8; group++)
        decode_levels(block + 8 + 16 * group, iq4_levels, step * (float)(steps[group] - 32),
                      out + 32 * group);
}
