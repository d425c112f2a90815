#include "tensor/kld/kernels/kernel.h"

const RaKldKernel *ra_kld_kernel(RaInstructionSet vectors)
{
    static const RaKldKernel *const kernels[RA_VECTORS_AVX512 + 1] = {
        [RA_VECTORS_PLAIN] = &ra_kld_plain,
#if defined(__x86_64__)
        [RA_VECTORS_AVX2] = &ra_kld_avx2,
        [RA_VECTORS_AVX512] = &ra_kld_avx512,
#elif defined(__aarch64__)
        [RA_VECTORS_NEON] = &ra_kld_neon,
#endif
    };
    return ra_processor_has(vectors) ? kernels[vectors] : NULL;
}
