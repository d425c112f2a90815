#include "judge/methods/looks.h"

#include "judge/methods/result.h"

#include <math.h>

#define PASS_ALPHA 0.05   /* over all looks together */
#define EARLY_SHARE 0.2   /* of each error rate, for all looks before the last */
enum { FIRST_LOOK = 12 }; /* with fewer rounds, no early look could be significant */

/* 12, 16, 24, 32, 48, 64, 96 and so on. */
static guint64 look_after(guint64 rounds)
{
    return rounds % 3 == 0 ? rounds / 3 * 4 : rounds / 2 * 3;
}

RaLook ra_look_at(guint rounds, guint planned)
{
    RaLook look = {.rounds = rounds, .planned = planned, .next = planned};
    guint early_count = 0;
    guint latest = 0;
    for (guint64 at = FIRST_LOOK; at < planned; at = look_after(at), early_count++) {
        if (at <= rounds)
            latest = (guint)at;
        else
            look.next = MIN(look.next, (guint)at);
    }
    double share = 0;
    if (rounds >= planned) {
        look.rounds = planned > 0 ? planned : rounds;
        look.next = 0;
        share = early_count > 0 ? 1 - EARLY_SHARE : 1;
    } else if (latest > 0) {
        /* Between looks the previous look is repeated, which uses no more of the error rates. */
        look.rounds = latest;
        share = EARLY_SHARE / early_count;
    }
    look.regression_alpha = share * RA_SIGNIFICANCE;
    look.pass_alpha = share * PASS_ALPHA;
    return look;
}

/* By chance, the head is worse in all of n rounds once in 2^n. */
double ra_fewest_rounds(double quantity_count)
{
    return ceil(log2(fmax(quantity_count, 1) / RA_SIGNIFICANCE));
}
