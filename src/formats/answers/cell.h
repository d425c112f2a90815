/* Recognises the shapes in which a table's cell holds an answer. Any cell may be NULL. */
#pragma once

#include "base/json/json.h"

/* Whether it is a chat message of the model. */
bool ra_cell_is_message(const cJSON *node);

/* The model's message at the end of a chat, or NULL. */
const cJSON *ra_cell_last_message(const cJSON *cell);

/* Whether it is one element of vLLM's "outputs" or of MT-Bench's "choices". */
bool ra_cell_is_generation(const cJSON *node);

/* The object or list that the cell's text spells, as new JSON; or NULL. */
cJSON *ra_cell_parse(const cJSON *cell);

/* Whether the cell is a message of the model, a chat that ends with one, or a list of generations
 * that each have "text" or "turns". */
bool ra_cell_holds_message(const cJSON *cell);

/* If the cell is text that spells such a message, a server's reply or its error, returns that as
 * new JSON. Otherwise NULL: a model may answer in JSON too. */
cJSON *ra_cell_decode(const cJSON *cell);

/* Whether the cell is a list with an answer in each element. */
bool ra_cell_holds_samples(const cJSON *cell);

/* If the cell is a chat that ends with the model's message, the text of the messages before that.
 * Otherwise NULL. The caller frees it. */
char *ra_cell_chat_prompt(const cJSON *cell);
