/* Renderings of a scan. */
#pragma once

#include "tensor/scan/scan.h"

#define RA_SCAN_SCHEMA "reproaudit.scan/1"

/* `listed` holds the RaModelTensor to describe one by one. The rest is about the whole model. */
typedef void RaScanRenderer(const RaScan *scan, const GPtrArray *listed, GString *out);

RaScanRenderer ra_render_scan_markdown;
RaScanRenderer ra_render_scan_json;
