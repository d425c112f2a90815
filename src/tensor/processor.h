/* Detects which vector instruction sets the processor supports, among those that have kernels. */
#pragma once

#include <stdbool.h>

/* Among the sets that one processor supports, later entries are faster. */
typedef enum {
    RA_VECTORS_PLAIN,
    RA_VECTORS_NEON,
    RA_VECTORS_AVX2,   /* with FMA and F16C */
    RA_VECTORS_AVX512, /* F, BW, DQ and VL */
} RaInstructionSet;

/* The name of each set, with a NULL at the end. */
extern const char *const ra_instruction_set_words[];

/* Target attributes for kernels. They list exactly the features that ra_processor_has() checks. */
#define RA_TARGET_AVX2 __attribute__((target("avx2,fma,f16c")))
#define RA_TARGET_AVX512 __attribute__((target("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl")))

bool ra_processor_has(RaInstructionSet vectors);
RaInstructionSet ra_processor_best(void);
