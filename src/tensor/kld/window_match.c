#include "tensor/kld/window_match.h"

/* A number as the user, the reference and the candidate give it. Zero is "not stated". */
typedef struct {
    const char *name;
    const char *flag;
    guint by_user;
    guint by_side[RA_SIDES];
} Claims;

static bool agree(const RaWindowMatch *lineup, Claims claims, guint *agreed, GError **error)
{
    *agreed = claims.by_user;
    const char *source = claims.flag;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        guint value = claims.by_side[side];
        if (value > 0 && *agreed > 0 && value != *agreed)
            return ra_fail(error, "%s: the %s is %u, and %s has %u", lineup->captures[side]->path,
                           claims.name, value, source, *agreed);
        if (value > 0) {
            *agreed = value;
            source = lineup->captures[side]->path;
        }
    }
    return true;
}

static bool agree_on_layout(RaWindowMatch *lineup, RaStatedLayout stated, guint *score_from,
                            GError **error)
{
    Claims context = {"context length", "--context", stated.context, {0}};
    Claims stride = {"stride", "--stride", stated.stride, {0}};
    Claims vocabulary = {"vocabulary", "--vocab", stated.vocabulary, {0}};
    Claims skipped = {"first scored row", NULL, 0, {0}};
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaManifest *manifest = lineup->captures[side]->manifest;
        const RaWindow *window = ra_capture_window(lineup->captures[side], 0);
        guint chunk = ra_window_is_coded(window) ? window->tokens->len : 0;
        context.by_side[side] = chunk > 0 ? chunk : manifest->context;
        stride.by_side[side] = chunk > 0 ? chunk : manifest->stride;
        vocabulary.by_side[side] = manifest->vocabulary;
        skipped.by_side[side] = manifest->score_from;
    }
    if (lineup->captures[RA_REFERENCE]->windows.list->len == 1)
        stride = (Claims){0}; /* which decides nothing then */
    return agree(lineup, context, &lineup->context, error) &&
           agree(lineup, stride, &lineup->stride, error) &&
           agree(lineup, vocabulary, &lineup->vocabulary, error) &&
           agree(lineup, skipped, score_from, error);
}

static bool check_counts(const RaWindowMatch *lineup, GError **error)
{
    const RaCapture *reference = lineup->captures[RA_REFERENCE];
    const RaCapture *candidate = lineup->captures[RA_CANDIDATE];
    bool lacks = candidate->windows.list->len < reference->windows.list->len;
    const RaCapture *fewer = lacks ? candidate : reference;
    const RaCapture *more = lacks ? reference : candidate;
    if (fewer->windows.list->len < more->windows.list->len)
        return ra_fail(error, "%s: window %u: is missing, and %s has %u windows", fewer->path,
                       fewer->windows.list->len, more->path, more->windows.list->len);
    guint numbers[] = {ra_capture_window(reference, 0)->number,
                       ra_capture_window(candidate, 0)->number};
    if (numbers[0] != numbers[1] && reference->manifest->document->child &&
        candidate->manifest->document->child)
        return ra_fail(error, "%s: is window %u, and %s is window %u", candidate->path, numbers[1],
                       reference->path, numbers[0]);
    return true;
}

static bool settle_vocabulary(RaWindowMatch *lineup, GError **error)
{
    guint narrower = RA_MAX_VOCABULARY;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaCapture *capture = lineup->captures[side];
        guint width = ra_capture_window(capture, 0)->width;
        for (guint i = 0; i < capture->windows.list->len; i++) {
            const RaWindow *window = ra_capture_window(capture, i);
            if (window->width != width)
                return ra_fail(error, "%s: window %u: has %u columns, and the first window has %u",
                               window->path, window->number, window->width, width);
            if (width < lineup->vocabulary)
                return ra_fail(error, "%s: window %u: has %u columns, for a vocabulary of %u",
                               window->path, window->number, width, lineup->vocabulary);
        }
        narrower = MIN(narrower, width);
    }
    lineup->is_vocabulary_stated = lineup->vocabulary > 0;
    if (!lineup->is_vocabulary_stated)
        lineup->vocabulary = narrower;
    return true;
}

/* Some programs keep the row of the last token, which predicts nothing in the window. */
static bool fills_context(const RaWindow *window, guint context)
{
    guint end = window->first_position + window->rows;
    return end == context || end + 1 == context;
}

/* Windows of equal size meet row for row, unless their tokens say otherwise. Others must both run
 * to the end of the context, and meet on the positions that they share. */
static bool meet(RaWindowPair *pair, guint context, GError **error)
{
    const RaWindow *reference = pair->windows[RA_REFERENCE];
    const RaWindow *candidate = pair->windows[RA_CANDIDATE];
    pair->first_position = MAX(reference->first_position, candidate->first_position);
    pair->rows = reference->rows;
    if (reference->rows == candidate->rows &&
        (reference->first_position == candidate->first_position || !reference->tokens ||
         !candidate->tokens))
        return true;
    if (context == 0 && reference->tokens && candidate->tokens)
        context = reference->tokens->len;
    if (!fills_context(reference, context) || !fills_context(candidate, context))
        return ra_fail(error, "has %u rows from position %u, and %s has %u from position %u",
                       candidate->rows, candidate->first_position, reference->path, reference->rows,
                       reference->first_position);
    for (RaSide side = 0; side < RA_SIDES; side++)
        pair->first_rows[side] = pair->first_position - pair->windows[side]->first_position;
    pair->rows = MIN(reference->rows - pair->first_rows[RA_REFERENCE],
                     candidate->rows - pair->first_rows[RA_CANDIDATE]);
    return true;
}

static bool pair_rows(RaWindowPair *pair, guint context, guint score_from, GError **error)
{
    if (!meet(pair, context, error))
        return false;
    if (context > 0 && pair->rows > context)
        return ra_fail(error, "has %u rows, for a context length of %u", pair->rows, context);
    guint skipped = score_from - MIN(score_from, pair->first_position);
    if (skipped >= pair->rows)
        return ra_fail(error, "has no row to compare from position %u on%s",
                       pair->first_position + skipped,
                       skipped > 0 ? ", the manifest's score_from" : "");
    pair->first_position += skipped;
    pair->rows -= skipped;
    for (RaSide side = 0; side < RA_SIDES; side++)
        pair->first_rows[side] += skipped;
    return true;
}

static bool pair_windows(RaWindowMatch *lineup, guint score_from, GError **error)
{
    g_array_set_size(lineup->pairs, lineup->captures[RA_REFERENCE]->windows.list->len);
    for (guint i = 0; i < lineup->pairs->len; i++) {
        RaWindowPair *pair = ra_window_match_pair(lineup, i);
        for (RaSide side = 0; side < RA_SIDES; side++)
            pair->windows[side] = ra_capture_window(lineup->captures[side], i);
        const RaWindow *candidate = pair->windows[RA_CANDIDATE];
        if (!pair_rows(pair, lineup->context, score_from, error))
            return ra_fail_at(error, "%s: window %u", candidate->path, candidate->number);
        lineup->positions += pair->rows;
    }
    return true;
}

static void clear_pair(void *data)
{
    g_clear_pointer(&((RaWindowPair *)data)->tokens, g_array_unref);
}

RaWindowMatch *ra_window_match_new(const RaCapture *reference, const RaCapture *candidate,
                                   RaStatedLayout stated, GError **error)
{
    g_autoptr(RaWindowMatch) lineup = g_new0(RaWindowMatch, 1);
    lineup->captures[RA_REFERENCE] = reference;
    lineup->captures[RA_CANDIDATE] = candidate;
    lineup->pairs = g_array_new(FALSE, TRUE, sizeof(RaWindowPair));
    g_array_set_clear_func(lineup->pairs, clear_pair);
    guint score_from = 0;
    bool lines_up = agree_on_layout(lineup, stated, &score_from, error) &&
                    check_counts(lineup, error) && settle_vocabulary(lineup, error) &&
                    pair_windows(lineup, score_from, error) &&
                    ra_window_match_match_tokens(lineup, stated.tokens_path, error);
    return lines_up ? g_steal_pointer(&lineup) : NULL;
}

void ra_window_match_free(RaWindowMatch *lineup)
{
    if (lineup)
        g_array_unref(lineup->pairs);
    g_free(lineup);
}
