/* Decodes blocks of ggml's types to floats, bit for bit as ggml does. Each function reads one
 * block, at any alignment, and writes all of its values. */
#pragma once

#include <stdint.h>

typedef void RaDequantise(const uint8_t *block, float *out);

RaDequantise ra_dequantise_f64, ra_dequantise_f32, ra_dequantise_f16, ra_dequantise_bf16;
RaDequantise ra_dequantise_e5m2, ra_dequantise_e4m3, ra_dequantise_e8m0;
RaDequantise ra_dequantise_e5m2_fnuz, ra_dequantise_e4m3_fnuz;

RaDequantise ra_dequantise_q4_0, ra_dequantise_q4_1, ra_dequantise_q5_0, ra_dequantise_q5_1;
RaDequantise ra_dequantise_q8_0, ra_dequantise_iq4_nl, ra_dequantise_mxfp4;

RaDequantise ra_dequantise_q2_k, ra_dequantise_q3_k, ra_dequantise_q4_k, ra_dequantise_q5_k;
RaDequantise ra_dequantise_q6_k, ra_dequantise_q8_k, ra_dequantise_iq4_xs;
