/* The AVX-512 kernel: the operations that kernel_vector.h needs, in AVX-512 instructions. */
#include "tensor/kld/kernels/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define WIDTH 16
#define TARGET RA_TARGET_AVX512
#define KERNEL ra_kld_avx512

typedef __m512 Floats;

TARGET static inline Floats multiply_add(Floats a, Floats b, Floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

TARGET static inline Floats vector_max(Floats a, Floats b)
{
    return _mm512_max_ps(a, b);
}

TARGET static inline Floats vector_min(Floats a, Floats b)
{
    return _mm512_min_ps(a, b);
}

TARGET static inline Floats load_f16(const uint16_t *bits)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)bits));
}

#include "tensor/kld/kernels/kernel_vector.h"

#endif
