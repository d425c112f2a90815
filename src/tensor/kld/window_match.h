/* Checks that two captures cover the same text, and decides which of their rows are compared.
 * A capture is one model's saved logits. The text was fed to the model in pieces called windows,
 * and a window has one row of logits for each token position. */
#pragma once

#include "tensor/kld/input/capture.h"

typedef enum { RA_REFERENCE, RA_CANDIDATE, RA_SIDES } RaSide;

/* The layout given by the user, for captures that do not record it. 0 and NULL mean "unknown". */
typedef struct {
    guint context;
    guint stride;
    guint vocabulary;
    const char *tokens_path;
} RaStatedLayout;

/* A window of the reference and the same window of the candidate. */
typedef struct {
    const RaWindow *windows[RA_SIDES];
    guint first_rows[RA_SIDES]; /* the first row that is compared, in each window */
    guint rows;                 /* the number of rows that are compared */
    guint first_position;       /* of the first row that is compared */
    GArray *tokens;             /* from whichever source has them, or NULL */
} RaWindowPair;

/* How much of the text is known to be the same for both models, from least to most. */
typedef enum { RA_TOKENS_UNCHECKED, RA_TOKENS_FIRST_WINDOW, RA_TOKENS_ALL } RaTokenEvidence;

typedef struct {
    const RaCapture *captures[RA_SIDES]; /* borrowed */
    GArray *pairs;                       /* RaWindowPair */
    guint positions;                     /* the total number of rows in all pairs */
    guint context;                       /* 0 if unknown */
    guint stride;                        /* 0 if unknown */
    guint vocabulary;                    /* the number of columns that are compared */
    bool is_vocabulary_stated;           /* if not, `vocabulary` is the narrower side's width */
    RaTokenEvidence evidence;
} RaWindowMatch;

RaWindowMatch *ra_window_match_new(const RaCapture *reference, const RaCapture *candidate,
                                   RaStatedLayout stated, GError **error) RA_MUST_CHECK;
void ra_window_match_free(RaWindowMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaWindowMatch, ra_window_match_free)

static inline RaWindowPair *ra_window_match_pair(const RaWindowMatch *match, guint index)
{
    return &g_array_index(match->pairs, RaWindowPair, index);
}

/* The token that the pair's row `index` should predict, or RA_NO_TOKEN. */
static inline gint32 ra_pair_target(const RaWindowPair *pair, guint index)
{
    return ra_tokens_at(pair->tokens, (size_t)pair->first_position + index + 1);
}

/* The last step of ra_window_match_new(): checks that all sources of token ids agree, and sets each
 * pair's tokens, the evidence and, if still unknown, the stride. */
bool ra_window_match_assign_tokens(RaWindowMatch *match, const char *tokens_path,
                                   GError **error) RA_MUST_CHECK;
