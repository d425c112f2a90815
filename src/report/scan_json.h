/* The report of a scan as JSON, which schemas/scan.schema.json describes. */
#pragma once

#include "report/pages/scan.h"

#define RA_SCAN_SCHEMA "reproaudit.scan/1"

/* `report` is an RaScanReport. If it has no selection, every tensor is listed. */
void ra_scan_write_json(const void *report, GString *out);
