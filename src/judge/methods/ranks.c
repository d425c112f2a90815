#include "judge/methods/ranks.h"

static int smallest_p_first(const void *left, const void *right)
{
    double a = ((const RaMatch *)left)->p;
    double b = ((const RaMatch *)right)->p;
    return (a > b) - (a < b);
}

void ra_rank_systems(GArray *matches, guint ranked_count, RaRankRange *ranks)
{
    g_array_sort(matches, smallest_p_first);
    for (guint i = 0; i < matches->len; i++) {
        RaMatch match = g_array_index(matches, RaMatch, i);
        ranks[match.winner] = ranks[match.loser] = (RaRankRange){1, ranked_count};
    }
    guint significant = 0;
    for (; significant < matches->len; significant++) {
        RaMatch match = g_array_index(matches, RaMatch, significant);
        if (match.p * (matches->len - significant) > RA_RANK_ALPHA)
            break;
        ranks[match.loser].best++;
        ranks[match.winner].worst--;
    }
    g_array_set_size(matches, significant);
}
