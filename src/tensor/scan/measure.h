/* The first step of a scan: reads every tensor once, on several threads. */
#pragma once

#include "tensor/scan/model/model.h"

/* Fills in `stats` and `f32` for each readable tensor of the model. */
bool ra_scan_measure(RaModel *model, guint threads, GError **error) RA_MUST_CHECK;
