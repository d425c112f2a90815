/* Conversions between floats and their bits. Widening is exact, also for infinities and NaNs. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline float ra_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t ra_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float ra_widen_bf16(uint16_t bits)
{
    return ra_float_from_bits((uint32_t)bits << 16);
}

static inline float ra_widen_f16(uint16_t bits)
{
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    uint32_t magnitude = bits & 0x7FFF;
    if (magnitude < 0x400) /* subnormal */
        return ra_float_from_bits(sign | ra_float_bits((float)magnitude * 0x1p-24F));
    uint32_t bias_change = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    return ra_float_from_bits(sign | ((magnitude << 13) + (bias_change << 23)));
}
