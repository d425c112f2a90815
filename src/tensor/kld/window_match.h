/* Whether two captures belong together, and which of their rows meet. */
#pragma once

#include "tensor/kld/input/capture.h"

typedef enum { RA_REFERENCE, RA_CANDIDATE, RA_SIDES } RaSide;

/* What the user knows of captures that do not say it themselves. Zero and NULL are "not stated". */
typedef struct {
    guint context;
    guint stride;
    guint vocabulary;
    const char *tokens_path;
} RaStatedLayout;

typedef struct {
    const RaWindow *windows[RA_SIDES];
    guint first_rows[RA_SIDES];
    guint rows;
    guint first_position; /* of the first row that is compared */
    GArray *tokens;       /* from whichever source has them, or NULL */
} RaWindowPair;

/* What shows that the two models saw the same tokens, weakest first. */
typedef enum { RA_TOKENS_UNCHECKED, RA_TOKENS_START, RA_TOKENS_ALL } RaTokenEvidence;

typedef struct {
    const RaCapture *captures[RA_SIDES]; /* borrowed */
    GArray *pairs;                       /* RaWindowPair */
    guint positions;                     /* the rows of all pairs */
    guint context;                       /* 0 if unknown */
    guint stride;                        /* likewise */
    guint vocabulary;                    /* the columns that are compared */
    bool is_vocabulary_stated;           /* otherwise it is the narrower side's width */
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

/* The last step of ra_window_match_new(): gives the pairs their tokens, from sources that must
 * agree. */
bool ra_window_match_assign_tokens(RaWindowMatch *match, const char *tokens_path,
                                   GError **error) RA_MUST_CHECK;
