/* One question of a BFCL set, with the answers that count as right. */
#pragma once

#include "base/json/json.h"

/* The nodes are from ra_value_parse(), and belong to the two lines. */
typedef struct {
    const char *id;
    const cJSON *messages;
    const cJSON *functions;
    /* [{FUNCTION: {PARAMETER: [VALUE, ...]}}, ...]; NULL if no call is right */
    const cJSON *expected;
    cJSON *question_line;
    cJSON *answer_line;
} RaCase;

/* Each takes over `line`, also if it fails. The question comes first. */
RaCase *ra_case_new(cJSON *line, GError **error) RA_MUST_CHECK;
bool ra_case_add_answer(RaCase *item, cJSON *line, GError **error) RA_MUST_CHECK;

void ra_case_free(RaCase *item);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCase, ra_case_free)

/* The offered function of that name, or NULL. */
const cJSON *ra_case_function(const RaCase *item, const char *name);

/* OpenAI's API allows no dot in a name, so _ stands for it. The caller frees it. */
char *ra_tool_name(const char *function_name);
