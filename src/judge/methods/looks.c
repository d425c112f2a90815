#include "judge/methods/looks.h"

#include "judge/methods/noise.h"
#include "judge/modes/gate.h"

#include <math.h>

#define PASS_ALPHA 0.05   /* the chance that a change of the whole tolerance passes */
#define EARLY_SHARE 0.2   /* of each rate, for all the early looks together */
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
        /* Between looks the answer stays that of the last one, so asking again costs nothing. */
        look.rounds = latest;
        share = EARLY_SHARE / early_count;
    }
    look.regression_alpha = share * RA_SIGNIFICANCE;
    look.pass_alpha = share * PASS_ALPHA;
    return look;
}

/* All rounds point one way by chance once in 2^rounds. */
double ra_fewest_rounds(double quantity_count)
{
    return ceil(log2(fmax(quantity_count, 1) / RA_SIGNIFICANCE));
}

/* It was measured once, so no later round can show it to be noisy after all. */
static bool has_diverged_for_good(const RaAlignedQuantity *row)
{
    return row->outcome == RA_DIVERGED && ra_affects_decision(row) && row->usable_count == 2 &&
           ra_quantity_launch_count(row->usable[0]) == 0;
}

static bool awaits_rounds(const RaAlignedQuantity *row)
{
    return row->outcome == RA_CAPABILITY_GAP && ra_affects_decision(row) &&
           row->usable_count == 2 && ra_quantity_launch_count(row->usable[0]) > 0 &&
           row->class == RA_CLASS_NOISY;
}

guint ra_gate_next_look(const RaVerdict *verdict, guint planned)
{
    if (verdict->decision == RA_INCOMPARABLE || verdict->decision == RA_INCOMPLETE)
        return 0;
    RaLook look = ra_look_at(verdict->runs[0]->round_count, planned);
    /* Before the first look, what is noisy may not have varied yet. */
    if (look.regression_alpha == 0) {
        g_autoptr(GPtrArray) diverged = ra_verdict_select(verdict, has_diverged_for_good);
        return diverged->len > 0 ? 0 : look.next;
    }
    g_autoptr(GPtrArray) open = ra_verdict_select(verdict, awaits_rounds);
    return verdict->decision == RA_CAPABILITY_GAP && open->len > 0 ? look.next : 0;
}
