#include "judge/scores/pilot_flips.h"

#include "judge/methods/scores/score_evidence.h"

#include <math.h>

/* Sums over comparisons of each pilot with the one before it. */
typedef struct {
    double flips;
    double items;
    double squares; /* of the units' differences, in the score's unit */
    double pairs;
} Flips;

static void add_flips(Flips *flips, const RaAlignedQuantity *score)
{
    const RaSampleSet *samples = &score->samples;
    for (guint i = 1; i < samples->count; i++) {
        const RaQuantity *earlier = samples->of_run[i - 1];
        g_autoptr(RaItemPairs) items = ra_pair_items(earlier, samples->of_run[i]);
        g_auto(RaScoreChange) change = {0};
        if (!items ||
            ra_add_score_evidence(&change, earlier, samples->of_run[i], items) > RA_OTHER_ITEMS)
            continue;
        flips->flips += ra_item_pairs_changed(items);
        flips->items += items->count;
        flips->squares += change.sum_dd;
    }
    flips->pairs = samples->count - 1;
}

static Flips flips_in_suite(const RaSuite *suite)
{
    Flips flips = {0};
    for (guint i = 0; i < suite->tasks->len; i++)
        add_flips(&flips, suite->tasks->pdata[i]);
    return flips;
}

RaPilotNoise ra_score_noise_in_pilots(const RaAlignedQuantity *score)
{
    Flips flips = {0};
    if (score == score->suite->total)
        flips = flips_in_suite(score->suite);
    else
        add_flips(&flips, score);
    RaPilotNoise noise = {.between_runs = ra_noise_between_runs(&score->samples)};
    if (!isfinite(noise.between_runs.sigma)) /* the score is zero in every pilot */
        noise.between_runs.sigma = 0;
    if (flips.items == 0)
        return noise;
    noise.has_flip_rate = true;
    noise.flip_rate = flips.flips / flips.items;
    /* Many flips show the spread much better than a few totals do. */
    double sd = sqrt(flips.squares / flips.pairs / 2) / (flips.items / flips.pairs);
    double df = flips.flips / flips.pairs;
    if (df > noise.between_runs.df && score->samples.axis.scale != 0)
        noise.between_runs = (RaSpread){sd / fabs(score->samples.axis.scale), df};
    return noise;
}

void ra_study_flips(RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->suites->len; i++) {
        const RaSuite *suite = verdict->suites->pdata[i];
        Flips flips = flips_in_suite(suite);
        if (flips.flips > 0)
            ra_verdict_add_finding(verdict, RA_FINDING_FLIPS_IN_PILOTS, suite->members,
                                   RA_ARGS(ra_arg_text("name", suite->name),
                                           ra_arg_number("rate", flips.flips / flips.items)));
    }
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *score = verdict->quantities->pdata[i];
        if (!score->suite || ra_is_part_of_suite(score))
            continue;
        RaSpread spread = ra_score_noise_in_pilots(score).between_runs;
        if (spread.sigma > 0)
            score->test.noise_found = (RaNoise){spread, RA_NOISE_RUNS};
    }
}
