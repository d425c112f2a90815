/* Checks each tensor by itself for NaN and Inf, long runs of zeros, huge values, and f16 bits that
 * a converter copied into the upper half of F32 values (see model/f32_kind.h). */
#pragma once

#include "tensor/scan/model/model.h"

/* Adds findings to the model. Call it after ra_scan_measure(). With a source checkpoint
 * (--against), also call ra_scan_compare() first, because that can confirm or rule out the f16
 * fault. */
void ra_scan_check_values(RaModel *model);
