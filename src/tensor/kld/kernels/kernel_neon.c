/* The NEON kernel: the operations that kernel_vector.h needs, in NEON instructions. */
#include "tensor/kld/kernels/kernel.h"

#if defined(__aarch64__)

#include <arm_neon.h>

#define WIDTH 4
#define TARGET
#define KERNEL ra_kld_neon

typedef float32x4_t Floats;

TARGET static inline Floats multiply_add(Floats a, Floats b, Floats c)
{
    return vfmaq_f32(c, a, b);
}

TARGET static inline Floats vector_max(Floats a, Floats b)
{
    return vmaxnmq_f32(a, b);
}

TARGET static inline Floats vector_min(Floats a, Floats b)
{
    return vminnmq_f32(a, b);
}

TARGET static inline Floats load_f16(const uint16_t *bits)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(bits)));
}

#include "tensor/kld/kernels/kernel_vector.h"

#endif
