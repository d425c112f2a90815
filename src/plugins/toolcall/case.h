/* One question of a BFCL set, with its accepted answers. */
#pragma once

#include "base/json/json.h"

/* All nodes come from ra_value_parse(), and are owned by `question_line` and `answer_line`. */
typedef struct {
    const char *id;
    const cJSON *messages;
    const cJSON *functions;
    /* [{FUNCTION: {PARAMETER: [VALUE, ...]}}, ...], or NULL if the model should make no call */
    const cJSON *expected;
    cJSON *question_line;
    cJSON *answer_line;
} RaCase;

/* Both functions take ownership of `line`, even if they fail. */
RaCase *ra_case_new(cJSON *line, GError **error) RA_MUST_CHECK;
bool ra_case_add_answer(RaCase *item, cJSON *line, GError **error) RA_MUST_CHECK;

void ra_case_free(RaCase *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCase, ra_case_free)

/* Returns the function with that name among those that the question offers, or NULL. */
const cJSON *ra_case_function(const RaCase *item, const char *name);

/* Returns the name with _ for each dot, since OpenAI's API allows no dots. The caller frees it. */
char *ra_tool_name(const char *function_name);
