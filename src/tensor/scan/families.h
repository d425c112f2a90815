/* Tensors that do the same job in different layers. */
#pragma once

#include "tensor/scan/model/model.h"

typedef struct {
    char *name;         /* such as blk.N.attn_norm.weight */
    GPtrArray *members; /* RaModelTensor, of those that were read */
    double rms;         /* these are medians over the members, or NaN */
    double zero_low_share, f32_rms, f16_rms,
        f16_to_f32_ratio; /* over the F32 ones; `f16_to_f32_ratio` is f16 to f32 */
    guint kinds[RA_F32_KIND_COUNT];
} RaFamily;

/* An array that owns its RaFamily, in the order of the files. A tensor in no layer is a family. */
GPtrArray *ra_families_group(const RaModel *model);

/* Reports the members that are wildly out of scale with the rest. */
void ra_family_check_scale(const RaFamily *family, RaModel *model);
