/* The tables of a scan's report. Each function adds a heading too, or nothing if it has no rows. */
#pragma once

#include "document/document.h"
#include "tensor/scan/scan.h"

/* How many tensors match the source, and how closely. */
void ra_add_scan_comparison(RaBlock *page, const RaScan *scan);

/* The statistics of each family that has F32 tensors. */
void ra_add_scan_families(RaBlock *page, const RaScan *scan);

/* One row for each RaModelTensor of `tensors`. */
void ra_add_scan_tensors(RaBlock *page, const RaScan *scan, const GPtrArray *tensors,
                         RaMedium medium);
