/* Pairs each tensor of a model with its counterpart in the source, and decides whether and how the
 * two can be compared. */
#pragma once

#include "tensor/scan/model/checkpoint.h"

/* Sets each tensor's `comparison.source`. If the model and the source have the same format, also
 * reports the tensors that only one of them has. */
void ra_pair_tensors(RaModel *model, const RaModel *source);

/* The transforms to try on the tensor's counterpart. If the values cannot be compared, returns no
 * transforms, records the reason or the difference in shape in the tensor's `comparison`, and adds
 * any finding that applies. */
RaTransformOptions ra_pair_transforms(RaModel *model, const RaModel *source, RaModelTensor *tensor);
