#include "judge/methods/answers/parting.h"

#include <math.h>
#include <string.h>

enum { LEAD_IN_CHARACTERS = 40, ENDING_CHARACTERS = 60 };

bool ra_answers_are_equal(const RaAnswer *first, const RaAnswer *later)
{
    if (first->text && later->text)
        return g_str_equal(first->text, later->text);
    g_autofree char *first_digest = ra_answer_digest(first);
    g_autofree char *later_digest = ra_answer_digest(later);
    return g_str_equal(first_digest, later_digest);
}

static bool is_inside_character(char byte)
{
    return ((guchar)byte & 0xC0) == 0x80;
}

/* The length of the whole characters with which both texts start. */
static size_t shared_bytes(const char *first, const char *later)
{
    size_t length = 0;
    while (first[length] && first[length] == later[length])
        length++;
    while (length > 0 && (is_inside_character(first[length]) || is_inside_character(later[length])))
        length--;
    return length;
}

/* The lead of the answer's own token at `position` over `other`. If it does not list that, its
 * least likely candidate stands in. NaN if it lists none. */
static double lead_over(const RaAnswer *answer, guint position, const char *other,
                        bool *is_beyond_list)
{
    RaToken token = g_array_index(answer->tokens, RaToken, position);
    double least = NAN;
    for (guint i = 0; i < token.listed_count; i++) {
        RaCandidate candidate = g_array_index(answer->listed, RaCandidate, token.first_listed + i);
        if (g_str_equal(candidate.text, other))
            return (double)token.chosen.logprob - candidate.logprob;
        least = fmin(least, candidate.logprob);
    }
    *is_beyond_list = true;
    return token.chosen.logprob - least;
}

static void compare_tokens(RaParting *parting, const RaAnswer *first, const RaAnswer *later)
{
    guint count = MIN(first->tokens->len, later->tokens->len);
    for (guint i = 0; i < count; i++) {
        RaCandidate own = g_array_index(first->tokens, RaToken, i).chosen;
        RaCandidate other = g_array_index(later->tokens, RaToken, i).chosen;
        if (!g_str_equal(own.text, other.text)) {
            parting->margin = lead_over(first, i, other.text, &parting->is_beyond_list);
            parting->later_margin = lead_over(later, i, own.text, &parting->is_beyond_list);
            return;
        }
        parting->shared_tokens++;
        parting->gap_sum += fabs((double)own.logprob - other.logprob);
    }
}

static const char *skip_space_and_marks(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, RA_MARK_START, strlen(RA_MARK_START)) != 0)
            return text;
        const char *end = strstr(text, RA_MARK_END);
        if (!end)
            return text;
        text = end + strlen(RA_MARK_END);
    }
}

/* Servers trim white space, so a token is looked for without it. */
static const char *token_at(const RaAnswer *answer, guint position)
{
    return skip_space_and_marks(g_array_index(answer->tokens, RaToken, position).chosen.text);
}

/* The length of the text that the first `count` tokens spell. Tokens that are not in the text, such
 * as the tags that a server parses, are passed over. */
static size_t spelled_bytes(const RaAnswer *answer, guint count)
{
    const char *end = answer->text;
    for (guint i = 0; i < count; i++) {
        const char *token = token_at(answer, i);
        const char *next = skip_space_and_marks(end);
        if (*token && strncmp(next, token, strlen(token)) == 0)
            end = next + strlen(token);
    }
    return (size_t)(end - answer->text);
}

/* Whether something other than the choice of a token changed the text, such as a leaked template.
 * The first `count` tokens and `length` bytes are shared, and both answers have another token. */
static bool text_parts_before_tokens(const RaAnswer *first, const RaAnswer *later, guint count,
                                     size_t length)
{
    const RaAnswer *const sides[] = {first, later};
    bool is_next[2];
    bool is_displaced[2];
    for (int side = 0; side < 2; side++) {
        size_t spelled = spelled_bytes(sides[side], count);
        if (spelled > length)
            return true;
        const char *rest = skip_space_and_marks(sides[side]->text + spelled);
        const char *found = strstr(rest, token_at(sides[side], count));
        is_next[side] = found == rest && *token_at(sides[side], count);
        is_displaced[side] = found && found != rest;
    }
    return (is_next[0] && is_displaced[1]) || (is_next[1] && is_displaced[0]);
}

RaParting ra_find_parting(const RaAnswer *first, const RaAnswer *later)
{
    RaParting parting = {.margin = NAN, .later_margin = NAN};
    if (!first->text || !later->text) {
        g_autofree char *digest = ra_answer_digest(first);
        return later->parting && g_str_equal(later->first_digest, digest) ? *later->parting
                                                                          : parting;
    }
    size_t length = shared_bytes(first->text, later->text);
    for (size_t i = 0; i < length; i++)
        parting.shared_characters += !is_inside_character(first->text[i]);
    if (!first->tokens || !later->tokens)
        return parting;
    compare_tokens(&parting, first, later);
    if (!isnan(parting.margin) && !g_str_equal(first->text, later->text) &&
        text_parts_before_tokens(first, later, parting.shared_tokens, length))
        parting.margin = parting.later_margin = NAN;
    return parting;
}

static const char *ending_of(const char *text, GStringChunk *strings)
{
    const char *end = text;
    for (int i = 0; i < ENDING_CHARACTERS && *end; i++)
        end = g_utf8_find_next_char(end, NULL);
    g_autofree char *ending = g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "…" : "");
    return g_string_chunk_insert(strings, ending);
}

void ra_add_excerpts(RaParting *parting, const RaAnswer *first, const RaAnswer *later,
                     GStringChunk *strings)
{
    if (!first->text || !later->text)
        return;
    size_t length = shared_bytes(first->text, later->text);
    size_t start = length;
    for (int count = 0; start > 0 && count < LEAD_IN_CHARACTERS;)
        count += !is_inside_character(first->text[--start]);
    g_autofree char *lead_in =
        g_strdup_printf("%s%.*s", start > 0 ? "…" : "", (int)(length - start), first->text + start);
    parting->lead_in = g_string_chunk_insert(strings, lead_in);
    parting->first_ending = ending_of(first->text + length, strings);
    parting->later_ending = ending_of(later->text + length, strings);
}
