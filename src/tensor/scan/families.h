/* Groups tensors into families: tensors whose names differ only in the layer and the expert. */
#pragma once

#include "tensor/scan/model/model.h"

typedef struct {
    char *name;         /* such as blk.N.attn_norm.weight */
    GPtrArray *members; /* RaModelTensor; only those whose values were read */
    double rms;         /* the median over the members, or NaN */

    /* Medians over the F32 members, or NaN. */
    double zero_low_share, f32_rms, f16_rms, f16_to_f32_ratio;
    guint kinds[RA_F32_KIND_COUNT]; /* how many members are of each RaF32Kind */
} RaFamily;

/* Returns an array that owns its RaFamily items, in the order of the files. A tensor that is in no
 * layer forms a family by itself. */
GPtrArray *ra_families_group(const RaModel *model);

/* Adds a finding for each member whose RMS is far from that of the other members. */
void ra_family_check_scale(const RaFamily *family, RaModel *model);
