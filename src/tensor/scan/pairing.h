/* Which tensor of the source each of the model's is held against, and in what ways. */
#pragma once

#include "tensor/scan/difference.h"

/* Sets `against.source`. Between files of one format, reports the tensors that only one has. */
void ra_pair_tensors(RaModel *model, const RaModel *source);

/* The forms in which to compare a paired tensor. If there are none, fills in `against` with the
 * obstacle, or with a difference in shape, and reports what needs it. */
RaForms ra_pair_forms(RaModel *model, const RaModel *source, RaModelTensor *tensor);
