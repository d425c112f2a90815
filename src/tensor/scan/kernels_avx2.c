/* The twins of kernels.c. They keep up with memory, so wider vectors would gain nothing. */
#include "tensor/scan/kernels.h"

#if defined(__x86_64__)

#include <immintrin.h>

typedef __m256 Load(const uint8_t *values);

RA_TARGET_AVX2 static inline __m256 load_f32(const uint8_t *values)
{
    return _mm256_castsi256_ps(_mm256_loadu_si256((const void *)values));
}

RA_TARGET_AVX2 static inline __m256 load_f16(const uint8_t *values)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)values));
}

RA_TARGET_AVX2 static inline __m256 load_bf16(const uint8_t *values)
{
    __m256i words = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)values));
    return _mm256_castsi256_ps(_mm256_slli_epi32(words, 16));
}

/* Not fused, to round as the plain version does. */
RA_TARGET_AVX2 static inline __m256 add_square(__m256 sum, __m256 value)
{
    return _mm256_add_ps(sum, _mm256_mul_ps(value, value));
}

RA_TARGET_AVX2 __attribute__((always_inline)) static inline void
squares(Load *load, size_t width, const uint8_t *values, size_t count, float *lanes)
{
    __m256 first = _mm256_loadu_ps(lanes);
    __m256 second = _mm256_loadu_ps(lanes + 8);
    __m256 third = _mm256_loadu_ps(lanes + 16);
    __m256 fourth = _mm256_loadu_ps(lanes + 24);
    for (const uint8_t *end = values + width * count; values < end; values += 32 * width) {
        first = add_square(first, load(values));
        second = add_square(second, load(values + 8 * width));
        third = add_square(third, load(values + 16 * width));
        fourth = add_square(fourth, load(values + 24 * width));
    }
    _mm256_storeu_ps(lanes, first);
    _mm256_storeu_ps(lanes + 8, second);
    _mm256_storeu_ps(lanes + 16, third);
    _mm256_storeu_ps(lanes + 24, fourth);
}

RA_TARGET_AVX2 static void squares_f32(const uint8_t *values, size_t count, float *lanes)
{
    squares(load_f32, 4, values, count, lanes);
}

RA_TARGET_AVX2 static void squares_f16(const uint8_t *values, size_t count, float *lanes)
{
    squares(load_f16, 2, values, count, lanes);
}

RA_TARGET_AVX2 static void squares_bf16(const uint8_t *values, size_t count, float *lanes)
{
    squares(load_bf16, 2, values, count, lanes);
}

/* Two bits for each 16-bit word that is zero. */
RA_TARGET_AVX2 static inline unsigned zero_words(__m256i words)
{
    return (unsigned)_mm256_movemask_epi8(_mm256_cmpeq_epi16(words, _mm256_setzero_si256()));
}

RA_TARGET_AVX2 static void split(const uint8_t *values, size_t count, uint8_t *highs,
                                 RaLowHalves *lows)
{
    /* Gathers each 128-bit lane's low halves, and then its high halves. */
    const __m256i sort = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    __m256i any = _mm256_setzero_si256();
    uint64_t zeros = 0;
    uint64_t zero_lows = 0;
    for (size_t i = 0; i < count; i += 16) {
        __m256i left = _mm256_loadu_si256((const void *)(values + 4 * i));
        __m256i right = _mm256_loadu_si256((const void *)(values + 4 * i + 32));
        any = _mm256_or_si256(any, _mm256_or_si256(left, right));
        left = _mm256_shuffle_epi8(left, sort);
        right = _mm256_shuffle_epi8(right, sort);
        __m256i low = _mm256_unpacklo_epi64(left, right);
        __m256i high = _mm256_unpackhi_epi64(left, right);
        zero_lows += (unsigned)__builtin_popcount(zero_words(low));
        zeros += (unsigned)__builtin_popcount(
            zero_words(_mm256_or_si256(low, _mm256_slli_epi16(high, 1))));
        _mm256_storeu_si256((void *)(highs + 2 * i),
                            _mm256_permute4x64_epi64(high, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    uint32_t words[8];
    _mm256_storeu_si256((void *)words, any);
    for (size_t i = 0; i < 8; i++)
        lows->any_bits |= words[i];
    lows->zeros += zeros / 2;
    lows->zero_lows += zero_lows / 2;
}

const RaScanKernels ra_scan_kernels_avx2 = {squares_f32, squares_f16, squares_bf16, split};

#endif
