/* The scores of llama-perplexity, which prints a line on stdout for each task. */
#pragma once

#include "readers/common/cells.h"

/* Winogrande's line, which also has the two log-probabilities, the choice and the answer. */
#define RA_WINOGRANDE_LINE(task)                                                                   \
    "^(" task ")[\t ]{1,9}([0-9]{1,3}\\.[0-9]{4})(?:[\t ]{1,12}[-.0-9a-z]{1,48}){2} +[12] +[12]$"

/* The line of the other two. */
#define RA_ACC_NORM_LINE(task) "^(" task ")[\t ]{1,9}([0-9]{1,3}\\.[0-9]{8})\\b.{0,60}"

/* Adds the score of `benchmark` to the run, and says whether the log has all of it. */
bool ra_llama_tasks_read(const char *text, const char *benchmark, RaRun *run, RaCells *context);
