/* A score's items in a record: "items" and the details of each, in objects by item id. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

bool ra_record_read_items(const cJSON *description, RaRun *run, RaQuantity *score,
                          GError **error) RA_MUST_CHECK;

void ra_record_write_items(const RaQuantity *score, cJSON *description);
