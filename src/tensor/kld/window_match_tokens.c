/* Finds the token ids of each pair of windows. The ids can come from either side's files, either
 * manifest or the user's token file, and all these sources must agree. */
#include "tensor/kld/window_match.h"

#include <string.h>

enum {
    MIN_OVERLAP = 16,
    MAX_SEARCHED_TOKENS = 1 << 16 /* inferring the stride takes quadratic time */
};

typedef struct {
    const char *name;
    GArray *tokens; /* or NULL */
} TokenSource;

static bool check_same_tokens(const RaWindowPair *pair, TokenSource first, TokenSource second,
                              GError **error)
{
    if (!first.tokens || !second.tokens)
        return true;
    const RaWindow *reference = pair->windows[RA_REFERENCE];
    /* llama.cpp stores a chunk's first token, but may have fed the model BOS in its place. */
    guint start =
        ra_window_is_llama_base(reference) != ra_window_is_llama_base(pair->windows[RA_CANDIDATE]);
    for (guint i = start; i < MIN(first.tokens->len, second.tokens->len); i++) {
        gint32 expected = ra_tokens_at(first.tokens, i);
        gint32 found = ra_tokens_at(second.tokens, i);
        if (found != expected && found != RA_NO_TOKEN && expected != RA_NO_TOKEN)
            return ra_fail(error, "%s: window %u, row %u: token %u is %d, but %s has %d",
                           second.name, reference->number,
                           i - MIN(i, reference->first_position + 1), i, found, first.name,
                           expected);
    }
    return true;
}

static TokenSource manifest_source(const RaWindowMatch *match, const RaWindowPair *pair,
                                   RaSide side)
{
    const RaCapture *capture = match->captures[side];
    bool is_first =
        MAX(pair->windows[RA_REFERENCE]->number, pair->windows[RA_CANDIDATE]->number) == 0;
    return (TokenSource){capture->path, is_first ? capture->manifest->first_tokens : NULL};
}

static bool check_targets(const RaWindowMatch *match, const RaWindowPair *pair, GError **error)
{
    const RaWindow *reference = pair->windows[RA_REFERENCE];
    for (guint i = 0; i < pair->rows; i++)
        if (ra_pair_target(pair, i) >= (gint32)match->vocabulary)
            return ra_fail(error,
                           "%s: window %u, row %u: the next token is %d, but the vocabulary has "
                           "only %u tokens",
                           reference->path, reference->number, pair->first_rows[RA_REFERENCE] + i,
                           ra_pair_target(pair, i), match->vocabulary);
    return true;
}

static bool assign_pair_tokens(const RaWindowMatch *match, RaWindowPair *pair,
                               TokenSource from_user, GError **error)
{
    enum { COMPLETE_SOURCES = 3 }; /* a manifest has only the first few tokens */
    const TokenSource sources[] = {
        {pair->windows[RA_REFERENCE]->path, pair->windows[RA_REFERENCE]->tokens},
        {pair->windows[RA_CANDIDATE]->path, pair->windows[RA_CANDIDATE]->tokens},
        from_user,
        manifest_source(match, pair, RA_REFERENCE),
        manifest_source(match, pair, RA_CANDIDATE),
    };
    GArray *longest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!check_same_tokens(pair, sources[earlier], sources[i], error))
                return false;
        GArray *tokens = sources[i].tokens;
        if (i < COMPLETE_SOURCES && tokens && (!longest || tokens->len > longest->len))
            longest = tokens;
    }
    pair->tokens = longest ? g_array_ref(longest) : NULL;
    return check_targets(match, pair, error);
}

/* How the ids in the user's token file divide into windows. */
typedef struct {
    size_t length;
    size_t step;
} TokenFileLayout;

/* A token file holds either the ids of each window in turn, or the continuous text that the windows
 * were taken from. */
static bool find_token_file_layout(const RaWindowMatch *match, const GArray *ids,
                                   TokenFileLayout *layout, GError **error)
{
    const RaWindowPair *pair = ra_window_match_pair(match, 0);
    size_t count = match->pairs->len;
    size_t length = match->context > 0 ? match->context : pair->first_position + pair->rows + 1;
    size_t text_length = (count - 1) * match->stride + length;
    bool is_continuous_text = match->stride > 0 && ids->len == text_length;
    *layout = (TokenFileLayout){length, is_continuous_text ? match->stride : length};
    if (is_continuous_text || ids->len == count * length)
        return true;
    if (match->stride > 0)
        return ra_fail(error,
                       "found %u token ids, but expected %zu for each of %zu windows, or %zu for "
                       "the continuous text",
                       ids->len, length, count, text_length);
    return ra_fail(error,
                   "found %u token ids, but expected %zu for each window, including its first "
                   "token. For another layout, give --context and --stride",
                   ids->len, length);
}

static bool assign_all_tokens(const RaWindowMatch *match, const char *path, GError **error)
{
    g_autoptr(GArray) ids = path ? ra_tokens_read_file(path, error) : NULL;
    TokenFileLayout layout = {0};
    if (path && (!ids || !find_token_file_layout(match, ids, &layout, error)))
        return ra_fail_at(error, "%s", path);
    for (guint i = 0; i < match->pairs->len; i++) {
        g_autoptr(GArray) slice = ids ? ra_tokens_slice(ids, i * layout.step, layout.length) : NULL;
        if (!assign_pair_tokens(match, ra_window_match_pair(match, i), (TokenSource){path, slice},
                                error))
            return false;
    }
    return true;
}

static RaTokenEvidence token_evidence(const RaWindowMatch *match)
{
    bool has_all = true;
    bool has_start = true;
    bool has_hashes = true;
    const RaWindowPair *first = ra_window_match_pair(match, 0);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        for (guint i = 0; i < match->pairs->len; i++)
            has_all &= ra_window_match_pair(match, i)->windows[side]->tokens != NULL;
        has_start &= first->windows[side]->tokens || manifest_source(match, first, side).tokens;
        has_hashes &= match->captures[side]->manifest->token_sha256 != NULL;
    }
    return has_all || has_hashes ? RA_TOKENS_ALL
           : has_start           ? RA_TOKENS_FIRST_WINDOW
                                 : RA_TOKENS_UNCHECKED;
}

/* Infers the stride: the shift at which the start of the second window repeats the end of the
 * first. Returns the first window's length if they do not overlap, and 0 if the ids are missing or
 * too long to search. A window's first token is ignored, because it may be BOS. */
static guint find_stride(const GArray *first, const GArray *second)
{
    if (!first || !second || first->len > MAX_SEARCHED_TOKENS)
        return 0;
    for (guint shift = 1; shift + MIN_OVERLAP < first->len; shift++) {
        guint overlap = first->len - shift;
        if (overlap <= second->len &&
            memcmp(&g_array_index(first, gint32, shift + 1), &g_array_index(second, gint32, 1),
                   (overlap - 1) * sizeof(gint32)) == 0)
            return shift;
    }
    return first->len;
}

bool ra_window_match_assign_tokens(RaWindowMatch *match, const char *tokens_path, GError **error)
{
    const RaCapture *reference = match->captures[RA_REFERENCE];
    const RaCapture *candidate = match->captures[RA_CANDIDATE];
    const char *hashes[] = {reference->manifest->token_sha256, candidate->manifest->token_sha256};
    if (!assign_all_tokens(match, tokens_path, error))
        return false;
    if (hashes[0] && hashes[1] && g_ascii_strcasecmp(hashes[0], hashes[1]) != 0)
        return ra_fail(error, "%s: token_sha256 is %.64s, but %s has %.64s", candidate->path,
                       hashes[1], reference->path, hashes[0]);
    match->evidence = token_evidence(match);
    if (match->stride == 0 && match->pairs->len > 1)
        match->stride = find_stride(ra_window_match_pair(match, 0)->tokens,
                                    ra_window_match_pair(match, 1)->tokens);
    return true;
}
