/* Checks each tensor by itself for NaN and Inf, zeros, misplaced f16 bits and huge values. */
#pragma once

#include "tensor/scan/model/model.h"

/* Adds findings to the model. Call it after ra_scan_measure() and, if there is a source,
 * ra_scan_compare(). */
void ra_scan_check_values(RaModel *model);
