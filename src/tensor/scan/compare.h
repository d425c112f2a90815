/* Compares each tensor of a model with its counterpart in the source given with --against. */
#pragma once

#include "tensor/scan/model/model.h"

/* Fills in each tensor's `comparison` and adds findings for the differences. Call it after
 * ra_scan_measure(). Where the source shows how an F32 tensor was made, it corrects `f32`. */
bool ra_scan_compare(RaModel *model, const RaModel *source, guint threads,
                     GError **error) RA_MUST_CHECK;
