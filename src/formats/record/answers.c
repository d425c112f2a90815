#include "formats/record/answers.h"

#include "base/json/print.h"
#include "base/number.h"
#include "record/editing/add_answers.h"

#include <math.h>

enum { FLOAT_DIGITS = 7 };

static guint count_in(const cJSON *object, const char *key)
{
    return (guint)fmin(fmax(ra_json_get_number(object, key), 0), G_MAXINT);
}

static const char *text_in(RaRun *run, const cJSON *object, const char *key)
{
    return ra_run_intern(run, ra_json_get_string(object, key));
}

/* A token is [text, logprob, text, logprob, ...]: the chosen one, and then those listed. */
static bool read_token(const cJSON *node, RaRun *run, RaAnswer *answer, GError **error)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(RaCandidate));
    const cJSON *text = ra_json_first(node);
    for (; text && cJSON_IsString(text) && cJSON_IsNumber(text->next); text = text->next->next) {
        RaCandidate candidate = {text->valuestring,
                                 (float)CLAMP(text->next->valuedouble, -G_MAXFLOAT, G_MAXFLOAT)};
        g_array_append_val(candidates, candidate);
    }
    if (text || candidates->len == 0)
        return ra_json_expected(node, "a list of tokens, each followed by its log-probability",
                                error);
    const RaCandidate *all = &g_array_index(candidates, RaCandidate, 0);
    ra_answer_add_token(run, answer, all[0], all + 1, candidates->len - 1);
    return true;
}

static RaParting *read_parting(const cJSON *node, RaRun *run)
{
    RaParting parting = {
        .shared_characters = count_in(node, "shared_characters"),
        .shared_tokens = count_in(node, "shared_tokens"),
        .gap_sum = fmax(ra_json_get_number(node, "gap_sum"), 0),
        .margin = ra_json_get_number(node, "margin"),
        .later_margin = ra_json_get_number(node, "later_margin"),
        .is_beyond_list = cJSON_IsTrue(ra_json_get(node, "beyond_list")),
        .lead_in = text_in(run, node, "lead_in"),
        .first_ending = text_in(run, node, "first_ending"),
        .later_ending = text_in(run, node, "later_ending"),
    };
    return g_memdup2(&parting, sizeof parting);
}

/* What a bundle keeps in place of the text and the tokens. */
static void read_summary(const cJSON *node, RaRun *run, RaAnswer *answer)
{
    const cJSON *parting = ra_json_get(node, "against_first_run");
    answer->digest = text_in(run, node, "sha256");
    answer->is_blank = cJSON_IsTrue(ra_json_get(node, "blank"));
    answer->token_count = count_in(node, "token_count");
    answer->off_top_count = count_in(node, "off_top_count");
    answer->first_digest = text_in(run, parting, "sha256");
    answer->parting = answer->first_digest ? read_parting(parting, run) : NULL;
}

static bool read_answer(const cJSON *node, RaRun *run, GError **error)
{
    const RaAnswer fields = {
        .task = ra_json_get_string(node, "task"),
        .id = ra_json_get_string(node, "id"),
        .sample = count_in(node, "sample"),
        .label = ra_json_get_string(node, "label"),
        .prompt_tokens = count_in(node, "prompt_tokens"),
        .has_failed = cJSON_IsTrue(ra_json_get(node, "failed")),
        .is_scored = cJSON_IsTrue(ra_json_get(node, "scored")),
        .is_sampled = cJSON_IsTrue(ra_json_get(node, "sampled")),
        .text = ra_json_get_string(node, "text"),
    };
    if (!fields.id || !(fields.text || fields.has_failed || ra_json_get_string(node, "sha256")))
        return ra_json_expected(node, "an object with \"id\" and \"text\"", error);
    RaAnswer *answer = ra_run_add_answer(run, &fields, NULL);
    answer->prompt = text_in(run, node, "prompt");
    answer->prompt_digest = text_in(run, node, "prompt_digest");
    if (!answer->text) {
        read_summary(node, run, answer);
        return true;
    }
    const cJSON *tokens = ra_json_get(node, "tokens");
    for (const cJSON *token = tokens ? tokens->child : NULL; token; token = token->next)
        if (!read_token(token, run, answer, error))
            return ra_fail_at(error, "tokens[%u]", answer->token_count);
    return true;
}

bool ra_record_read_answers(const cJSON *list, RaRun *run, GError **error)
{
    if (!cJSON_IsArray(list))
        return ra_json_expected(list, "a list of answers", error);
    guint index = 0;
    for (const cJSON *node = list->child; node; node = node->next, index++)
        if (!read_answer(node, run, error))
            return ra_fail_at(error, "answer %u", index + 1);
    return true;
}

static void add_count(cJSON *object, const char *key, guint count)
{
    if (count > 0)
        cJSON_AddNumberToObject(object, key, count);
}

static void add_flag(cJSON *object, const char *key, bool is_set)
{
    if (is_set)
        cJSON_AddTrueToObject(object, key);
}

static void add_candidate(cJSON *list, RaCandidate candidate)
{
    cJSON_AddItemToArray(list, cJSON_CreateStringReference(candidate.text));
    /* The shortest text that gives the same float. */
    double rounded = ra_number_round(candidate.logprob, FLOAT_DIGITS);
    cJSON_AddItemToArray(
        list, cJSON_CreateNumber((float)rounded == candidate.logprob
                                     ? rounded
                                     : ra_number_round(candidate.logprob, FLOAT_DIGITS + 2)));
}

static cJSON *write_tokens(const RaAnswer *answer)
{
    cJSON *tokens = cJSON_CreateArray();
    for (guint i = 0; answer->tokens && i < answer->tokens->len; i++) {
        RaToken token = g_array_index(answer->tokens, RaToken, i);
        cJSON *list = cJSON_CreateArray();
        add_candidate(list, token.chosen);
        for (guint j = 0; j < token.listed_count; j++)
            add_candidate(list, g_array_index(answer->listed, RaCandidate, token.first_listed + j));
        cJSON_AddItemToArray(tokens, list);
    }
    return tokens;
}

static void write_summary(const RaAnswer *answer, cJSON *object)
{
    ra_json_add_string(object, "sha256", answer->digest);
    add_flag(object, "blank", answer->is_blank);
    add_count(object, "token_count", answer->token_count);
    add_count(object, "off_top_count", answer->off_top_count);
    const RaParting *parting = answer->parting;
    if (!parting)
        return;
    cJSON *node = cJSON_AddObjectToObject(object, "against_first_run");
    ra_json_add_string(node, "sha256", answer->first_digest);
    add_count(node, "shared_characters", parting->shared_characters);
    add_count(node, "shared_tokens", parting->shared_tokens);
    ra_json_add_number(node, "gap_sum", parting->gap_sum > 0 ? parting->gap_sum : NAN);
    ra_json_add_number(node, "margin", parting->margin);
    ra_json_add_number(node, "later_margin", parting->later_margin);
    add_flag(node, "beyond_list", parting->is_beyond_list);
    if (!parting->lead_in || !parting->first_ending || !parting->later_ending)
        return;
    cJSON_AddStringToObject(node, "lead_in", parting->lead_in);
    cJSON_AddStringToObject(node, "first_ending", parting->first_ending);
    cJSON_AddStringToObject(node, "later_ending", parting->later_ending);
}

static cJSON *write_answer(const RaAnswer *answer)
{
    cJSON *object = cJSON_CreateObject();
    ra_json_add_string(object, "task", answer->task);
    ra_json_add_string(object, "id", answer->id);
    add_count(object, "sample", answer->sample);
    ra_json_add_string(object, "label", answer->label);
    ra_json_add_string(object, "prompt", answer->prompt);
    ra_json_add_string(object, "prompt_digest", answer->prompt_digest);
    add_count(object, "prompt_tokens", answer->prompt_tokens);
    add_flag(object, "failed", answer->has_failed);
    add_flag(object, "scored", answer->is_scored);
    add_flag(object, "sampled", answer->is_sampled);
    if (!answer->text) {
        write_summary(answer, object);
        return object;
    }
    cJSON_AddStringToObject(object, "text", answer->text);
    ra_json_add_if_not_empty(object, "tokens", write_tokens(answer));
    return object;
}

cJSON *ra_record_write_answers(const RaRun *run)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < run->answers->len; i++)
        cJSON_AddItemToArray(
            list, ra_json_compact(write_answer(&g_array_index(run->answers, RaAnswer, i))));
    return list;
}
