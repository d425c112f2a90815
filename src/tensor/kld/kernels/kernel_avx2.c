/* The AVX2 kernel: the operations that kernel_vector.h needs, in AVX2 instructions. */
#include "tensor/kld/kernels/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define WIDTH 8
#define TARGET RA_TARGET_AVX2
#define KERNEL ra_kld_avx2

typedef __m256 Floats;

TARGET static inline Floats multiply_add(Floats a, Floats b, Floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

TARGET static inline Floats vector_max(Floats a, Floats b)
{
    return _mm256_max_ps(a, b);
}

TARGET static inline Floats vector_min(Floats a, Floats b)
{
    return _mm256_min_ps(a, b);
}

TARGET static inline Floats load_f16(const uint16_t *bits)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)bits));
}

#include "tensor/kld/kernels/kernel_vector.h"

#endif
