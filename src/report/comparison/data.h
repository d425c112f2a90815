/* A comparison for programs. */
#pragma once

#include "judge/compare/comparison.h"

/* As schemas/comparison.schema.json describes it. */
void ra_comparison_write_json(const RaComparison *comparison, GString *out);

/* One row for each quantity and system. */
void ra_comparison_write_csv(const RaComparison *comparison, GString *out);
