/* Prints the result of a plan with only one run. There is nothing to compare it with, so a pipe
 * gets the record, and a terminal gets a summary of the record. */
#pragma once

#include "cli/cli.h"
#include "record/run.h"

/* `run` was read from `record_text`. `format` is the value of --format, or NULL:
 * "text" selects the summary, and any other format selects the record. */
RaExit ra_single_run_print(const RaRun *run, const char *record_text, const char *format,
                           GError **error);
