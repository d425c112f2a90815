/* Joins all that a model wrote in one row of a table into one text. */
#pragma once

#include "formats/answers/layout.h"

/* The text of `answer`, which is a cell or one of its samples, with what the other columns of
 * `record` add to it. NULL if the answer is null and no tool was called. The caller frees it. */
char *ra_answer_row_text(const RaAnswerLayout *layout, const cJSON *record, const cJSON *answer);
