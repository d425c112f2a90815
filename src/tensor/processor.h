/* The sets of vector instructions for which there are kernels. */
#pragma once

#include <stdbool.h>

/* Of those that one processor has, the later is the faster. */
typedef enum {
    RA_VECTORS_PLAIN,
    RA_VECTORS_NEON,
    RA_VECTORS_AVX2,   /* with FMA and F16C */
    RA_VECTORS_AVX512, /* F, BW, DQ and VL */
} RaVectors;

/* Indexed by the enum and ended by NULL. */
extern const char *const ra_vectors_words[];

/* For a kernel's target attribute: exactly what ra_processor_has() checks. */
#define RA_TARGET_AVX2 __attribute__((target("avx2,fma,f16c")))
#define RA_TARGET_AVX512 __attribute__((target("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl")))

bool ra_processor_has(RaVectors vectors);
RaVectors ra_processor_best(void);
