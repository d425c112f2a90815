/* How readers add answers to a run. These functions copy all strings. */
#pragma once

#include "record/run.h"

/* Adds an answer with the task, id, sample, label, prompt_tokens, flags and text of `fields`.
 * `prompt` is the whole prompt, or NULL. Without an id, the prompt's digest is the id. The result
 * is valid until the next answer is added. */
RaAnswer *ra_run_add_answer(RaRun *run, const RaAnswer *fields, const char *prompt);

/* Adds the answer's next token, with the `count` likeliest candidates at its position. */
void ra_answer_add_token(RaRun *run, RaAnswer *answer, RaCandidate chosen,
                         const RaCandidate *listed, guint count);

/* Adds a copy of another run's answer, and returns it. */
RaAnswer *ra_run_copy_answer(RaRun *run, const RaAnswer *from);
