/* A history in the formats that programs read. */
#pragma once

#include "judge/history/history.h"

#define RA_HISTORY_SCHEMA "reproaudit.history/1"

/* As schemas/history.schema.json describes it. */
void ra_history_write_json(const RaHistory *history, GString *out);

/* A line for each value, with its level. */
void ra_history_write_csv(const RaHistory *history, GString *out);
