/* Reads the log-probabilities of an answer's tokens, in the layouts that servers use. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* `logprobs` is a choice's "logprobs", or llama.cpp's "completion_probabilities", or NULL. If any
 * token lacks a usable number the answer gets no tokens, since a gap would shift the later ones. */
void ra_tokens_read(RaRun *run, RaAnswer *answer, const cJSON *logprobs);
