/* Writes a comparison, for the commands that end in one. */
#pragma once

#include "cli/cli.h"
#include "cli/output.h"
#include "judge/compare/comparison.h"

extern const RaReportType ra_comparison_report;

/* Returns the exit code. */
RaExit ra_comparison_output_write(const RaOutputs *outputs, const RaComparison *comparison,
                                  GError **error);
