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
    if (first->tokens && later->tokens)
        compare_tokens(&parting, first, later);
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
