/* AVX2 versions of the kernels in kernels.c. They are already faster than reading the file. */
#include "tensor/scan/kernels/kernels.h"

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

/* A fused multiply-add rounds differently from the plain version, unless the square is exact. */
RA_TARGET_AVX2 static inline __m256 add_square(__m256 sum, __m256 value, bool is_exact)
{
    return is_exact ? _mm256_fmadd_ps(value, value, sum)
                    : _mm256_add_ps(sum, _mm256_mul_ps(value, value));
}

RA_TARGET_AVX2 __attribute__((always_inline)) static inline void
squares(Load *load, size_t width, const uint8_t *values, size_t count, float *lanes)
{
    bool is_exact = load == load_f16;
    __m256 first = _mm256_loadu_ps(lanes);
    __m256 second = _mm256_loadu_ps(lanes + 8);
    __m256 third = _mm256_loadu_ps(lanes + 16);
    __m256 fourth = _mm256_loadu_ps(lanes + 24);
    for (const uint8_t *end = values + width * count; values < end; values += 32 * width) {
        first = add_square(first, load(values), is_exact);
        second = add_square(second, load(values + 8 * width), is_exact);
        third = add_square(third, load(values + 16 * width), is_exact);
        fourth = add_square(fourth, load(values + 24 * width), is_exact);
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

/* Adds one to each 16-bit count whose word in `words` is zero. */
RA_TARGET_AVX2 static inline __m256i count_zeros(__m256i counts, __m256i words)
{
    return _mm256_sub_epi16(counts, _mm256_cmpeq_epi16(words, _mm256_setzero_si256()));
}

RA_TARGET_AVX2 static uint64_t sum_counts(__m256i counts)
{
    uint16_t words[16];
    _mm256_storeu_si256((void *)words, counts);
    uint64_t sum = 0;
    for (size_t i = 0; i < 16; i++)
        sum += words[i];
    return sum;
}

RA_TARGET_AVX2 static void split_halves(const uint8_t *values, size_t count, uint8_t *highs,
                                        RaLowHalves *lows)
{
    /* Within each 128-bit lane, puts the low halves first and the high halves after them. */
    const __m256i shuffle = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    __m256i or_of_lows = _mm256_setzero_si256();
    __m256i zeros = or_of_lows;
    __m256i zero_lows = or_of_lows;
    for (size_t i = 0; i < count; i += 16) {
        __m256i left =
            _mm256_shuffle_epi8(_mm256_loadu_si256((const void *)(values + 4 * i)), shuffle);
        __m256i right =
            _mm256_shuffle_epi8(_mm256_loadu_si256((const void *)(values + 4 * i + 32)), shuffle);
        __m256i low = _mm256_unpacklo_epi64(left, right);
        __m256i high = _mm256_unpackhi_epi64(left, right);
        or_of_lows = _mm256_or_si256(or_of_lows, low);
        zero_lows = count_zeros(zero_lows, low);
        zeros = count_zeros(zeros, _mm256_or_si256(low, _mm256_slli_epi16(high, 1)));
        _mm256_storeu_si256((void *)(highs + 2 * i),
                            _mm256_permute4x64_epi64(high, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    uint16_t words[16];
    _mm256_storeu_si256((void *)words, or_of_lows);
    for (size_t i = 0; i < 16; i++)
        lows->or_of_lows |= words[i];
    lows->zeros += sum_counts(zeros);
    lows->zero_lows += sum_counts(zero_lows);
}

const RaScanKernels ra_scan_kernels_avx2 = {squares_f32, squares_f16, squares_bf16, split_halves};

#endif
