#include "tensor/gguf/types.h"

#include "tensor/floats.h"

enum { F32 = 0, F16 = 1, I8 = 24, I16, I32, I64, F64, BF16 = 30, F8_E4M3 = 43 };

/* Indexed by ggml's type id. The gains were measured with ggml's quantisers, and each loss is above
 * the worst that they gave. tests/e2e/test_scan.py checks both against ggml. */
/* clang-format off */
static const RaType ggml_types[] = {
    /*      name,   values, bytes, scale, offset, gain, dequantise, loss */
    [0]  = {"F32",       1,   4, RA_SCALE_F32, 0, 1, ra_dequantise_f32, {0}},
    [1]  = {"F16",       1,   2, RA_SCALE_F16, 0, 1, ra_dequantise_f16, {0}},
    [2]  = {"Q4_0",     32,  18, RA_SCALE_F16, 0, 3.4, ra_dequantise_q4_0, {0.08, 0.25, 8}},
    [3]  = {"Q4_1",     32,  20, RA_SCALE_TWO_F16, 0, 3.6, ra_dequantise_q4_1, {0.055, 0.25, 16}},
    [6]  = {"Q5_0",     32,  22, RA_SCALE_F16, 0, 6.7, ra_dequantise_q5_0, {0.04, 0.2, 16}},
    [7]  = {"Q5_1",     32,  24, RA_SCALE_TWO_F16, 0, 7.4, ra_dequantise_q5_1, {0.03, 0.2, 32}},
    [8]  = {"Q8_0",     32,  34, RA_SCALE_F16, 0, 53, ra_dequantise_q8_0, {0.005, 0.006, 127}},
    [9]  = {"Q8_1",     32,  36, RA_SCALE_TWO_F16, 0, 53, NULL, {0}},
    [10] = {"Q2_K",    256,  84, RA_SCALE_TWO_F16, 80, 9.2, ra_dequantise_q2_k, {0.22, 0.4, 45}},
    [11] = {"Q3_K",    256, 110, RA_SCALE_F16, 108, 41, ra_dequantise_q3_k, {0.125, 0.3, 128}},
    [12] = {"Q4_K",    256, 144, RA_SCALE_TWO_F16, 0, 180, ra_dequantise_q4_k, {0.055, 0.25, 945}},
    [13] = {"Q5_K",    256, 176, RA_SCALE_TWO_F16, 0, 380, ra_dequantise_q5_k, {0.028, 0.2, 1953}},
    [14] = {"Q6_K",    256, 210, RA_SCALE_F16, 208, 1300, ra_dequantise_q6_k, {0.015, 0.125, 4096}},
    [15] = {"Q8_K",    256, 292, RA_SCALE_F32, 0, 42, ra_dequantise_q8_k, {0.005, 0.006, 0}},
    [16] = {"IQ2_XXS", 256,  66, RA_SCALE_F16, 0, 62, NULL, {0}},
    [17] = {"IQ2_XS",  256,  74, RA_SCALE_F16, 0, 55, NULL, {0}},
    [18] = {"IQ3_XXS", 256,  98, RA_SCALE_F16, 0, 140, NULL, {0}},
    [19] = {"IQ1_S",   256,  50, RA_SCALE_F16, 0, 7.8, NULL, {0}},
    [20] = {"IQ4_NL",   32,  18, RA_SCALE_F16, 0, 53, ra_dequantise_iq4_nl, {0.075, 0.25, 127}},
    [21] = {"IQ3_S",   256, 110, RA_SCALE_F16, 0, 150, NULL, {0}},
    [22] = {"IQ2_S",   256,  82, RA_SCALE_F16, 0, 56, NULL, {0}},
    [23] = {"IQ4_XS",  256, 136, RA_SCALE_F16, 0, 1300, ra_dequantise_iq4_xs, {0.075, 0.25, 4064}},
    [24] = {"I8",        1,   1, RA_SCALE_NONE, 0, 0, NULL, {0}},
    [25] = {"I16",       1,   2, RA_SCALE_NONE, 0, 0, NULL, {0}},
    [26] = {"I32",       1,   4, RA_SCALE_NONE, 0, 0, NULL, {0}},
    [27] = {"I64",       1,   8, RA_SCALE_NONE, 0, 0, NULL, {0}},
    [28] = {"F64",       1,   8, RA_SCALE_F64, 0, 1, ra_dequantise_f64, {0}},
    [29] = {"IQ1_M",   256,  56, RA_SCALE_NIBBLES, 48, 6.4, NULL, {0}},
    [30] = {"BF16",      1,   2, RA_SCALE_BF16, 0, 1, ra_dequantise_bf16, {0}},
    [34] = {"TQ1_0",   256,  54, RA_SCALE_F16, 52, 0.5, NULL, {0}},
    [35] = {"TQ2_0",   256,  66, RA_SCALE_F16, 64, 0.5, NULL, {0}},
    [39] = {"MXFP4",    32,  17, RA_SCALE_E8M0, 0, 2.3, ra_dequantise_mxfp4, {0.15, 0.25, 0}},
    [40] = {"NVFP4",    64,  36, RA_SCALE_FOUR_E4M3, 0, 2.3, NULL, {0}},
    [41] = {"Q1_0",    128,  18, RA_SCALE_F16, 0, 1, NULL, {0}},
    [42] = {"Q2_0",     64,  18, RA_SCALE_F16, 0, 0.5, NULL, {0}},
    [43] = {"F8_E4M3",   1,   1, RA_SCALE_F8, 0, 1, ra_dequantise_e4m3, {0}},
};
/* clang-format on */

const RaType *const ra_type_f32 = &ggml_types[F32];

static const RaType *const dtypes[] = {
    [RA_DTYPE_F64] = &ggml_types[F64],
    [RA_DTYPE_F32] = &ggml_types[F32],
    [RA_DTYPE_F16] = &ggml_types[F16],
    [RA_DTYPE_BF16] = &ggml_types[BF16],
    [RA_DTYPE_F8_E4M3] = &ggml_types[F8_E4M3],
    [RA_DTYPE_I64] = &ggml_types[I64],
    [RA_DTYPE_I32] = &ggml_types[I32],
    [RA_DTYPE_I16] = &ggml_types[I16],
    [RA_DTYPE_I8] = &ggml_types[I8],
    [RA_DTYPE_F8_E5M2] =
        &(const RaType){"F8_E5M2", 1, 1, RA_SCALE_F8, .gain = 1, ra_dequantise_e5m2},
    [RA_DTYPE_F8_E8M0] =
        &(const RaType){"F8_E8M0", 1, 1, RA_SCALE_F8, .gain = 1, ra_dequantise_e8m0},
    [RA_DTYPE_F8_E5M2FNUZ] =
        &(const RaType){"F8_E5M2FNUZ", 1, 1, RA_SCALE_F8, .gain = 1, ra_dequantise_e5m2_fnuz},
    [RA_DTYPE_F8_E4M3FNUZ] =
        &(const RaType){"F8_E4M3FNUZ", 1, 1, RA_SCALE_F8, .gain = 1, ra_dequantise_e4m3_fnuz},
    [RA_DTYPE_C64] = &(const RaType){"C64", 1, 8, RA_SCALE_TWO_F32, .gain = 1},
    [RA_DTYPE_F6_E2M3] = &(const RaType){"F6_E2M3", 4, 3, .scale = RA_SCALE_NONE},
    [RA_DTYPE_F6_E3M2] = &(const RaType){"F6_E3M2", 4, 3, .scale = RA_SCALE_NONE},
    [RA_DTYPE_F4] = &(const RaType){"F4", 2, 1, .scale = RA_SCALE_NONE},
    [RA_DTYPE_U64] = &(const RaType){"U64", 1, 8, .scale = RA_SCALE_NONE},
    [RA_DTYPE_U32] = &(const RaType){"U32", 1, 4, .scale = RA_SCALE_NONE},
    [RA_DTYPE_U16] = &(const RaType){"U16", 1, 2, .scale = RA_SCALE_NONE},
    [RA_DTYPE_U8] = &(const RaType){"U8", 1, 1, .scale = RA_SCALE_NONE},
    [RA_DTYPE_BOOL] = &(const RaType){"BOOL", 1, 1, .scale = RA_SCALE_NONE},
};

const RaType *ra_type_of_ggml(uint32_t id)
{
    return id < G_N_ELEMENTS(ggml_types) && ggml_types[id].name ? &ggml_types[id] : NULL;
}

const RaType *ra_type_of_dtype(RaDtype dtype)
{
    return dtype < G_N_ELEMENTS(dtypes) ? dtypes[dtype] : NULL;
}

bool ra_type_is_quantised(const RaType *type)
{
    return type->block_values > 1 && type->scale != RA_SCALE_NONE;
}

bool ra_type_is_self_contained(const RaType *type)
{
    return type->scale != RA_SCALE_NONE && type->scale != RA_SCALE_FOUR_E4M3 &&
           type->block_bytes > 1;
}

uint64_t ra_type_bytes(const RaType *type, uint64_t values)
{
    return values / type->block_values * type->block_bytes;
}

void ra_type_to_floats(const RaType *type, const uint8_t *bytes, size_t count, float *out)
{
    /* Inline loops for the common float types avoid a function call for each value. */
    if (type == &ggml_types[F32])
        for (size_t i = 0; i < count; i++)
            out[i] = ra_float_from_bits(ra_load_u32(bytes + 4 * i));
    else if (type == &ggml_types[F16])
        for (size_t i = 0; i < count; i++)
            out[i] = ra_widen_f16(ra_load_u16(bytes + 2 * i));
    else if (type == &ggml_types[BF16])
        for (size_t i = 0; i < count; i++)
            out[i] = ra_widen_bf16(ra_load_u16(bytes + 2 * i));
    else
        for (size_t i = 0; i < count; i += type->block_values, bytes += type->block_bytes)
            type->dequantise(bytes, out + i);
}
