/* Tells apart the answers of one table that have the same id, by the columns in which they differ.
 */
#pragma once

#include "formats/answers/layout.h"
#include "record/run.h"

typedef struct RaAnswerSiblings RaAnswerSiblings;

/* It is for the answers that are added to `run` from now on. */
RaAnswerSiblings *ra_answer_siblings_new(RaRun *run);
void ra_answer_siblings_free(RaAnswerSiblings *siblings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaAnswerSiblings, ra_answer_siblings_free)

/* Gives a column's value to the answers from index `first` on. The run must own `value`. */
void ra_answer_siblings_set(RaAnswerSiblings *siblings, guint first, const char *column,
                            RaDiffersIn differs_in, const char *value);

/* Changes the task, label or sample of the answers. With `number_rest`, those that no column tells
 * apart become samples, and otherwise they stay duplicates. */
void ra_answer_siblings_separate(const RaAnswerSiblings *siblings, bool number_rest);
