#include "tensor/kld/window_match.h"

/* One setting, as stated by the user and by each capture. 0 means "not stated". */
typedef struct {
    const char *name;
    const char *flag;
    guint by_user;
    guint by_side[RA_SIDES];
} StatedValues;

/* Sets `resolved` to the stated value. Fails if two sources state different values. */
static bool resolve_value(const RaWindowMatch *match, StatedValues stated, guint *resolved,
                          GError **error)
{
    *resolved = stated.by_user;
    const char *source = stated.flag;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        guint value = stated.by_side[side];
        if (value > 0 && *resolved > 0 && value != *resolved)
            return ra_fail(error, "%s: the %s is %u, but %s has %u", match->captures[side]->path,
                           stated.name, value, source, *resolved);
        if (value > 0) {
            *resolved = value;
            source = match->captures[side]->path;
        }
    }
    return true;
}

static bool resolve_layout(RaWindowMatch *match, RaStatedLayout stated, guint *score_from,
                           GError **error)
{
    StatedValues context = {"context length", "--context", stated.context, {0}};
    StatedValues stride = {"stride", "--stride", stated.stride, {0}};
    StatedValues vocabulary = {"vocabulary", "--vocab", stated.vocabulary, {0}};
    StatedValues skipped = {"first scored row", NULL, 0, {0}};
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaManifest *manifest = match->captures[side]->manifest;
        const RaWindow *window = ra_capture_window(match->captures[side], 0);
        guint chunk = ra_window_is_llama_base(window) ? window->tokens->len : 0;
        context.by_side[side] = chunk > 0 ? chunk : manifest->context;
        stride.by_side[side] = chunk > 0 ? chunk : manifest->stride;
        vocabulary.by_side[side] = manifest->vocabulary;
        skipped.by_side[side] = manifest->score_from;
    }
    if (match->captures[RA_REFERENCE]->windows.list->len == 1)
        stride = (StatedValues){0}; /* the stride is irrelevant with one window */
    return resolve_value(match, context, &match->context, error) &&
           resolve_value(match, stride, &match->stride, error) &&
           resolve_value(match, vocabulary, &match->vocabulary, error) &&
           resolve_value(match, skipped, score_from, error);
}

static bool check_window_numbers(const RaWindowMatch *match, GError **error)
{
    const RaCapture *reference = match->captures[RA_REFERENCE];
    const RaCapture *candidate = match->captures[RA_CANDIDATE];
    bool candidate_has_fewer = candidate->windows.list->len < reference->windows.list->len;
    const RaCapture *fewer = candidate_has_fewer ? candidate : reference;
    const RaCapture *more = candidate_has_fewer ? reference : candidate;
    if (fewer->windows.list->len < more->windows.list->len)
        return ra_fail(error, "%s: window %u is missing: %s has %u windows", fewer->path,
                       fewer->windows.list->len, more->path, more->windows.list->len);
    guint numbers[] = {ra_capture_window(reference, 0)->number,
                       ra_capture_window(candidate, 0)->number};
    if (numbers[0] != numbers[1] && reference->manifest->document->child &&
        candidate->manifest->document->child)
        return ra_fail(error, "%s: this file is window %u, but %s is window %u", candidate->path,
                       numbers[1], reference->path, numbers[0]);
    return true;
}

static bool resolve_vocabulary(RaWindowMatch *match, GError **error)
{
    guint min_width = RA_MAX_VOCABULARY;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaCapture *capture = match->captures[side];
        guint width = ra_capture_window(capture, 0)->width;
        for (guint i = 0; i < capture->windows.list->len; i++) {
            const RaWindow *window = ra_capture_window(capture, i);
            if (window->width != width)
                return ra_fail(error,
                               "%s: window %u: there are %u columns, but the first window has %u",
                               window->path, window->number, window->width, width);
            if (width < match->vocabulary)
                return ra_fail(
                    error,
                    "%s: window %u: there are only %u columns, but the vocabulary has %u tokens",
                    window->path, window->number, width, match->vocabulary);
        }
        min_width = MIN(min_width, width);
    }
    match->is_vocabulary_stated = match->vocabulary > 0;
    if (!match->is_vocabulary_stated)
        match->vocabulary = min_width;
    return true;
}

/* Programs differ in whether they save a row for the window's last token, which has no target. */
static bool reaches_end_of_context(const RaWindow *window, guint context)
{
    guint end = window->first_position + window->rows;
    return end == context || end + 1 == context;
}

/* Windows with the same number of rows are compared row for row, unless their token ids show that
 * they start at different positions. Otherwise both must reach the end of the context, and only the
 * positions that they share are compared. */
static bool find_shared_rows(RaWindowPair *pair, guint context, GError **error)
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
    if (!reaches_end_of_context(reference, context) || !reaches_end_of_context(candidate, context))
        return ra_fail(error,
                       "there are %u rows from position %u, but %s has %u from position %u%s",
                       candidate->rows, candidate->first_position, reference->path, reference->rows,
                       reference->first_position,
                       context > 0 ? "" : ". To compare the shared positions, give --context");
    for (RaSide side = 0; side < RA_SIDES; side++)
        pair->first_rows[side] = pair->first_position - pair->windows[side]->first_position;
    pair->rows = MIN(reference->rows - pair->first_rows[RA_REFERENCE],
                     candidate->rows - pair->first_rows[RA_CANDIDATE]);
    return true;
}

static bool pair_rows(RaWindowPair *pair, guint context, guint score_from, GError **error)
{
    if (!find_shared_rows(pair, context, error))
        return false;
    if (context > 0 && pair->rows > context)
        return ra_fail(error, "there are %u rows, but the context length is only %u", pair->rows,
                       context);
    guint skipped = score_from - MIN(score_from, pair->first_position);
    if (skipped >= pair->rows)
        return ra_fail(error, "there are no rows to compare at or after position %u%s",
                       pair->first_position + skipped,
                       skipped > 0 ? ", which is the manifest's score_from" : "");
    pair->first_position += skipped;
    pair->rows -= skipped;
    for (RaSide side = 0; side < RA_SIDES; side++)
        pair->first_rows[side] += skipped;
    return true;
}

static bool pair_windows(RaWindowMatch *match, guint score_from, GError **error)
{
    g_array_set_size(match->pairs, match->captures[RA_REFERENCE]->windows.list->len);
    for (guint i = 0; i < match->pairs->len; i++) {
        RaWindowPair *pair = ra_window_match_pair(match, i);
        for (RaSide side = 0; side < RA_SIDES; side++)
            pair->windows[side] = ra_capture_window(match->captures[side], i);
        const RaWindow *candidate = pair->windows[RA_CANDIDATE];
        if (!pair_rows(pair, match->context, score_from, error))
            return ra_fail_at(error, "%s: window %u", candidate->path, candidate->number);
        match->positions += pair->rows;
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
    g_autoptr(RaWindowMatch) match = g_new0(RaWindowMatch, 1);
    match->captures[RA_REFERENCE] = reference;
    match->captures[RA_CANDIDATE] = candidate;
    match->pairs = g_array_new(FALSE, TRUE, sizeof(RaWindowPair));
    g_array_set_clear_func(match->pairs, clear_pair);
    guint score_from = 0;
    bool is_matched = resolve_layout(match, stated, &score_from, error) &&
                      check_window_numbers(match, error) && resolve_vocabulary(match, error) &&
                      pair_windows(match, score_from, error) &&
                      ra_window_match_assign_tokens(match, stated.tokens_path, error);
    return is_matched ? g_steal_pointer(&match) : NULL;
}

void ra_window_match_free(RaWindowMatch *match)
{
    if (match)
        g_array_unref(match->pairs);
    g_free(match);
}
