/* The report of a scan as a document: the decision and the findings, then tables of statistics. */
#pragma once

#include "document/document.h"
#include "tensor/scan/scan.h"

typedef struct {
    const RaScan *scan;
    const GPtrArray
        *selected; /* RaModelTensor, from --list or --tensor; NULL without those flags */
} RaScanReport;

/* `report` is an RaScanReport. The page lists only the selected tensors one by one. */
RaBlock *ra_scan_page(const void *report, RaMedium medium);
