#include "tensor/processor.h"

#include <stddef.h>

const char *const ra_instruction_set_words[] = {"plain", "neon", "avx2", "avx512", NULL};

#if defined(__x86_64__)

#include <cpuid.h>

/* Uses cpuid, because __builtin_cpu_supports() in older compilers does not know F16C. */
static bool has_f16c(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
}

bool ra_processor_has(RaInstructionSet vectors)
{
    if (vectors == RA_VECTORS_AVX512)
        return ra_processor_has(RA_VECTORS_AVX2) && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    if (vectors == RA_VECTORS_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c();
    return vectors == RA_VECTORS_PLAIN;
}

#elif defined(__aarch64__)

bool ra_processor_has(RaInstructionSet vectors)
{
    return vectors == RA_VECTORS_PLAIN || vectors == RA_VECTORS_NEON;
}

#else

bool ra_processor_has(RaInstructionSet vectors)
{
    return vectors == RA_VECTORS_PLAIN;
}

#endif

RaInstructionSet ra_processor_best(void)
{
    RaInstructionSet best = RA_VECTORS_AVX512;
    while (!ra_processor_has(best))
        best--;
    return best;
}
