#include "tensor/scan/kernels/kernels.h"

#include "tensor/file.h"
#include "tensor/floats.h"

static void squares_f32(const uint8_t *restrict values, size_t count, float *restrict lanes)
{
    for (const uint8_t *end = values + 4 * count; values < end; values += 4 * RA_SCAN_LANES)
        for (size_t lane = 0; lane < RA_SCAN_LANES; lane++) {
            float value = ra_float_from_bits(ra_load_u32(values + 4 * lane));
            lanes[lane] += value * value;
        }
}

static inline void squares_16(float (*widen)(uint16_t), const uint8_t *restrict values,
                              size_t count, float *restrict lanes)
{
    for (const uint8_t *end = values + 2 * count; values < end; values += 2 * RA_SCAN_LANES)
        for (size_t lane = 0; lane < RA_SCAN_LANES; lane++) {
            float value = widen(ra_load_u16(values + 2 * lane));
            lanes[lane] += value * value;
        }
}

/* The absolute value of ra_widen_f16(). It uses masks instead of branches, so that the compiler can
 * vectorise it. */
static inline float f16_magnitude(uint16_t bits)
{
    int32_t magnitude = bits & 0x7FFF;
    uint32_t is_subnormal = -(uint32_t)(magnitude < 0x400);
    uint32_t is_non_finite = -(uint32_t)(magnitude >= 0x7C00);
    uint32_t normal =
        (((uint32_t)magnitude << 13) + ((127 - 15) << 23)) | (is_non_finite & 0x7F800000);
    uint32_t subnormal = ra_float_bits((float)magnitude * 0x1p-24F);
    return ra_float_from_bits((subnormal & is_subnormal) | (normal & ~is_subnormal));
}

static void squares_f16(const uint8_t *values, size_t count, float *lanes)
{
    squares_16(f16_magnitude, values, count, lanes);
}

static void squares_bf16(const uint8_t *values, size_t count, float *lanes)
{
    squares_16(ra_widen_bf16, values, count, lanes);
}

static void split_halves(const uint8_t *restrict values, size_t count, uint8_t *restrict highs,
                         RaLowHalves *restrict lows)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = ra_load_u32(values + 4 * i);
        memcpy(highs + 2 * i, values + 4 * i + 2, 2);
        lows->zeros += bits << 1 == 0;
        lows->zero_lows += bits << 16 == 0;
        lows->or_of_lows |= bits & 0xFFFF;
    }
}

const RaScanKernels ra_scan_kernels_plain = {squares_f32, squares_f16, squares_bf16, split_halves};

const RaScanKernels *ra_scan_kernels(G_GNUC_UNUSED RaInstructionSet vectors)
{
#if defined(__x86_64__)
    if (vectors >= RA_VECTORS_AVX2)
        return &ra_scan_kernels_avx2;
#endif
    return &ra_scan_kernels_plain;
}
