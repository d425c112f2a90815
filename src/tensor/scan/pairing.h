/* Which tensor of the source each of the model's is held against, and in what ways. */
#pragma once

#include "tensor/scan/difference.h"

/* Sets `comparison.source`. Between files of one format, reports the tensors that only one has. */
void ra_pair_tensors(RaModel *model, const RaModel *source);

/* The forms in which to compare a paired tensor. If there are none, fills in `comparison` with the
 * obstacle, or with a difference in shape, and reports what needs it. */
RaTransformOptions ra_pair_transforms(RaModel *model, const RaModel *source, RaModelTensor *tensor);
