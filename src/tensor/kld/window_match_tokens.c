/* Token ids can come from either side's files, either manifest, and the user. */
#include "tensor/kld/window_match.h"

#include <string.h>

enum { SHORTEST_OVERLAP = 16, LONGEST_SEARCH = 1 << 16 /* finding a stride is quadratic */ };

typedef struct {
    const char *name;
    GArray *tokens; /* or NULL */
} Source;

static bool check_same(const RaWindowPair *pair, Source first, Source second, GError **error)
{
    if (!first.tokens || !second.tokens)
        return true;
    const RaWindow *reference = pair->windows[RA_REFERENCE];
    /* llama.cpp stores a chunk's first token, but may have fed the model BOS in its place. */
    guint start = ra_window_is_coded(reference) != ra_window_is_coded(pair->windows[RA_CANDIDATE]);
    for (guint i = start; i < MIN(first.tokens->len, second.tokens->len); i++) {
        gint32 expected = ra_tokens_at(first.tokens, i);
        gint32 found = ra_tokens_at(second.tokens, i);
        if (found != expected && found != RA_NO_TOKEN && expected != RA_NO_TOKEN)
            return ra_fail(error, "%s: window %u, row %u: token %u is %d, and %s has %d",
                           second.name, reference->number,
                           i - MIN(i, reference->first_position + 1), i, found, first.name,
                           expected);
    }
    return true;
}

static Source manifest_source(const RaWindowMatch *lineup, const RaWindowPair *pair, RaSide side)
{
    const RaCapture *capture = lineup->captures[side];
    bool is_first =
        MAX(pair->windows[RA_REFERENCE]->number, pair->windows[RA_CANDIDATE]->number) == 0;
    return (Source){capture->path, is_first ? capture->manifest->first_tokens : NULL};
}

static bool check_targets(const RaWindowMatch *lineup, const RaWindowPair *pair, GError **error)
{
    const RaWindow *reference = pair->windows[RA_REFERENCE];
    for (guint i = 0; i < pair->rows; i++)
        if (ra_pair_target(pair, i) >= (gint32)lineup->vocabulary)
            return ra_fail(error,
                           "%s: window %u, row %u: the next token is %d, in a vocabulary of %u",
                           reference->path, reference->number, pair->first_rows[RA_REFERENCE] + i,
                           ra_pair_target(pair, i), lineup->vocabulary);
    return true;
}

static bool match_pair(const RaWindowMatch *lineup, RaWindowPair *pair, Source from_user,
                       GError **error)
{
    enum { WHOLE_SOURCES = 3 };
    const Source sources[] = {
        {pair->windows[RA_REFERENCE]->path, pair->windows[RA_REFERENCE]->tokens},
        {pair->windows[RA_CANDIDATE]->path, pair->windows[RA_CANDIDATE]->tokens},
        from_user,
        manifest_source(lineup, pair, RA_REFERENCE),
        manifest_source(lineup, pair, RA_CANDIDATE),
    };
    GArray *longest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!check_same(pair, sources[earlier], sources[i], error))
                return false;
        GArray *tokens = sources[i].tokens;
        if (i < WHOLE_SOURCES && tokens && (!longest || tokens->len > longest->len))
            longest = tokens;
    }
    pair->tokens = longest ? g_array_ref(longest) : NULL;
    return check_targets(lineup, pair, error);
}

/* How a user's ids fall into windows. */
typedef struct {
    size_t length;
    size_t step;
} Cut;

/* The ids are each window's in turn, or else the text that the windows slide over. */
static bool plan_cut(const RaWindowMatch *lineup, const GArray *ids, Cut *cut, GError **error)
{
    const RaWindowPair *pair = ra_window_match_pair(lineup, 0);
    size_t count = lineup->pairs->len;
    size_t length = lineup->context > 0 ? lineup->context : pair->first_position + pair->rows + 1;
    size_t text_length = (count - 1) * lineup->stride + length;
    bool slides = lineup->stride > 0 && ids->len == text_length;
    *cut = (Cut){length, slides ? lineup->stride : length};
    if (slides || ids->len == count * length)
        return true;
    if (lineup->stride > 0)
        return ra_fail(error,
                       "has %u token ids, and needs %zu for each of %zu windows, or a text of %zu",
                       ids->len, length, count, text_length);
    return ra_fail(error,
                   "has %u token ids, and needs %zu for each window, its first included. For "
                   "another layout, give --context and --stride",
                   ids->len, length);
}

static bool match_pairs(const RaWindowMatch *lineup, const char *path, GError **error)
{
    g_autoptr(GArray) ids = path ? ra_tokens_read_file(path, error) : NULL;
    Cut cut = {0};
    if (path && (!ids || !plan_cut(lineup, ids, &cut, error)))
        return ra_fail_at(error, "%s", path);
    for (guint i = 0; i < lineup->pairs->len; i++) {
        g_autoptr(GArray) slice = ids ? ra_tokens_slice(ids, i * cut.step, cut.length) : NULL;
        if (!match_pair(lineup, ra_window_match_pair(lineup, i), (Source){path, slice}, error))
            return false;
    }
    return true;
}

static RaTokenEvidence weigh_evidence(const RaWindowMatch *lineup)
{
    bool has_all = true;
    bool has_start = true;
    bool has_hashes = true;
    const RaWindowPair *first = ra_window_match_pair(lineup, 0);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        for (guint i = 0; i < lineup->pairs->len; i++)
            has_all &= ra_window_match_pair(lineup, i)->windows[side]->tokens != NULL;
        has_start &= first->windows[side]->tokens || manifest_source(lineup, first, side).tokens;
        has_hashes &= lineup->captures[side]->manifest->token_sha256 != NULL;
    }
    return has_all || has_hashes ? RA_TOKENS_ALL
           : has_start           ? RA_TOKENS_START
                                 : RA_TOKENS_UNCHECKED;
}

/* The shift at which the second window repeats the end of the first, or the first's length if it
 * never does. A window's first token may be BOS, and is not looked at. */
static guint find_stride(const GArray *first, const GArray *second)
{
    if (!first || !second || first->len > LONGEST_SEARCH)
        return 0;
    for (guint shift = 1; shift + SHORTEST_OVERLAP < first->len; shift++) {
        guint overlap = first->len - shift;
        if (overlap <= second->len &&
            memcmp(&g_array_index(first, gint32, shift + 1), &g_array_index(second, gint32, 1),
                   (overlap - 1) * sizeof(gint32)) == 0)
            return shift;
    }
    return first->len;
}

bool ra_window_match_match_tokens(RaWindowMatch *lineup, const char *tokens_path, GError **error)
{
    const RaCapture *reference = lineup->captures[RA_REFERENCE];
    const RaCapture *candidate = lineup->captures[RA_CANDIDATE];
    const char *hashes[] = {reference->manifest->token_sha256, candidate->manifest->token_sha256};
    if (!match_pairs(lineup, tokens_path, error))
        return false;
    if (hashes[0] && hashes[1] && g_ascii_strcasecmp(hashes[0], hashes[1]) != 0)
        return ra_fail(error, "%s: token_sha256 is %.64s, and %s has %.64s", candidate->path,
                       hashes[1], reference->path, hashes[0]);
    lineup->evidence = weigh_evidence(lineup);
    if (lineup->stride == 0 && lineup->pairs->len > 1)
        lineup->stride = find_stride(ra_window_match_pair(lineup, 0)->tokens,
                                     ra_window_match_pair(lineup, 1)->tokens);
    return true;
}
