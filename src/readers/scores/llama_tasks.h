/* Reads llama-perplexity's HellaSwag, Winogrande and multiple-choice scores from the table that it
 * prints on stdout, one line for each task. */
#pragma once

#include "readers/common/field_map.h"

/* A Winogrande line: task number, running accuracy, two log-probabilities, choice and answer. */
#define RA_WINOGRANDE_LINE(task)                                                                   \
    "^(" task ")[\t ]{1,9}([0-9]{1,3}\\.[0-9]{4})(?:[\t ]{1,12}[-.0-9a-z]{1,48}){2} +[12] +[12] "  \
    "*$"

/* A HellaSwag or multiple-choice line: task number and running accuracy. */
#define RA_ACC_NORM_LINE(task) "^(" task ")[\t ]{1,9}([0-9]{1,3}\\.[0-9]{8})\\b.{0,60}"

/* Adds the score of `benchmark` to the run. Returns false if the log has no complete score. */
bool ra_llama_tasks_read(const char *text, const char *benchmark, RaRun *run, RaFieldMap *context);
