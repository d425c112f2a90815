#include "judge/core/run_noise.h"

#include "base/words.h"
#include "record/names/infer_kind.h"

#include <math.h>

typedef struct {
    RaSpread pooled;
    guint size;
} Family;

static RaNoise noise_from_pilots(const RaVerdict *verdict, const RaAlignedQuantity *quantity)
{
    const RaPilotNoise *pilots = quantity->pilots;
    /* Noise that was computed from arms is on the axis of a delta or ratio, and fits no other. */
    if (!pilots || !verdict->pilots_apply || pilots->between_runs.df == 0 ||
        (pilots->source == RA_PILOTS_ARMS && !quantity->arms.derivation))
        return (RaNoise){0};
    return (RaNoise){pilots->between_runs, RA_NOISE_PILOTS};
}

/* Converts an arm's noise to the axis of the delta or ratio `derived`. */
static RaSpread convert_arm_noise(const RaAlignedQuantity *derived, const RaAlignedQuantity *arm,
                                  RaSpread spread)
{
    if (!(spread.df > 0)) /* an arm with no estimate is deterministic, and adds no noise */
        return (RaSpread){0, INFINITY};
    double arm_value = arm->samples.of_run[0]->value;
    double derived_value = derived->samples.of_run[0]->value;
    double in_arm_unit = spread.sigma / ra_axis_slope(&arm->samples.axis, arm_value);
    double in_derived_unit = derived->arms.derivation == RA_DELTA
                                 ? in_arm_unit
                                 : in_arm_unit * fabs(derived_value / arm_value);
    return (RaSpread){in_derived_unit * ra_axis_slope(&derived->samples.axis, derived_value),
                      spread.df};
}

static RaSpread noise_from_arms(const RaAlignedQuantity *derived, RaNoise candidate,
                                RaNoise reference)
{
    if (candidate.spread.df == 0 && reference.spread.df == 0)
        return (RaSpread){0};
    return ra_spread_add(convert_arm_noise(derived, derived->arms.candidate, candidate.spread),
                         convert_arm_noise(derived, derived->arms.reference, reference.spread));
}

RaNoise ra_noise_to_allow(const RaVerdict *verdict, const RaAlignedQuantity *quantity)
{
    RaNoise pilots = noise_from_pilots(verdict, quantity);
    if (pilots.source)
        return pilots;
    guint distinct_runs = 0;
    for (guint run = 0; run < verdict->run_count; run++)
        distinct_runs += !verdict->is_duplicate[run];
    if (MIN(distinct_runs, quantity->samples.count) >= RA_ENOUGH_RUNS)
        return (RaNoise){0};
    const RaArms *arms = &quantity->arms;
    if (arms->derivation) {
        RaSpread spread = noise_from_arms(quantity, arms->candidate->test.noise_allowed,
                                          arms->reference->test.noise_allowed);
        if (spread.df > 0 && isfinite(spread.sigma))
            return (RaNoise){spread, isinf(spread.df) ? RA_NOISE_ASSUMED : RA_NOISE_ARMS};
    }
    return ra_noise_assumed(&quantity->samples, &quantity->info);
}

static void add_words(GHashTable *set, const char *label)
{
    g_auto(GStrv) words = ra_split_words(label);
    for (char **word = words; *word; word++)
        g_hash_table_add(set, g_strdup(*word));
}

static void set_families(const RaVerdict *verdict, const GPtrArray *quantities)
{
    g_autoptr(GHashTable) arm_words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < quantities->len; i++) {
        const RaArms *arms = &((const RaAlignedQuantity *)quantities->pdata[i])->arms;
        if (arms->derivation) {
            add_words(arm_words, arms->candidate_label);
            add_words(arm_words, arms->reference_label);
        }
    }
    g_autoptr(GHashTable) family_by_metric = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        if (quantity->class != RA_CLASS_NOISY || quantity->samples.count == 0 || quantity->suite)
            continue;
        const RaKey *key = ra_aligned_key(quantity, verdict->run_count);
        const char *metric = ra_key_metric(key);
        quantity->family = g_hash_table_lookup(family_by_metric, metric);
        if (quantity->family)
            continue;
        g_autofree char *family = ra_infer_family(key->path, arm_words);
        quantity->family = g_string_chunk_insert_const(verdict->strings, family);
        if (!ra_family_needs_parent(metric, arm_words))
            g_hash_table_insert(family_by_metric, (char *)metric, (char *)quantity->family);
    }
}

/* A quantity that shifted is left out, because its difference is a change and not noise. */
static bool is_pooled(const RaAlignedQuantity *quantity)
{
    return ra_is_compared_noisy(quantity) && !quantity->suite && quantity->outcome != RA_SHIFTED &&
           !quantity->arms.derivation && quantity->samples.axis.is_logarithmic &&
           quantity->samples.count < RA_ENOUGH_RUNS;
}

static RaNoise noise_from_runs(const RaAlignedQuantity *quantity, GHashTable *families)
{
    const RaSampleSet *samples = &quantity->samples;
    const Family *family =
        is_pooled(quantity) ? g_hash_table_lookup(families, quantity->family) : NULL;
    RaNoise noise = family && family->size > 1
                        ? (RaNoise){family->pooled, RA_NOISE_FAMILY}
                        : (RaNoise){ra_noise_between_runs(samples), RA_NOISE_RUNS};
    double floor = ra_noise_floor(samples);
    if (noise.spread.df == 0) /* with one run, its rounds give the noise apart from drift */
        return (RaNoise){{floor, ra_noise_between_launches(samples).df}, RA_NOISE_WITHIN_RUN};
    return noise.spread.sigma >= floor ? noise
                                       : (RaNoise){{floor, noise.spread.df}, RA_NOISE_WITHIN_RUN};
}

static RaNoise best_estimate(const RaVerdict *verdict, const RaAlignedQuantity *quantity,
                             GHashTable *families)
{
    const RaSampleSet *samples = &quantity->samples;
    if (verdict->is_interleaved && samples->count >= 2) {
        RaSpread error =
            ra_paired_difference(&samples->axis, samples->of_run[0], samples->of_run[1]).error;
        if (error.df > 0)
            return (RaNoise){{error.sigma / G_SQRT2, error.df}, RA_NOISE_PAIRED_ROUNDS};
    }
    RaNoise noise = noise_from_pilots(verdict, quantity);
    const RaArms *arms = &quantity->arms;
    if (!noise.source && arms->derivation)
        noise = (RaNoise){noise_from_arms(quantity, arms->candidate->test.noise_found,
                                          arms->reference->test.noise_found),
                          RA_NOISE_ARMS};
    /* The difference between the runs of a quantity that shifted is the change, and not noise. */
    if (noise.spread.df == 0 && quantity->outcome != RA_SHIFTED)
        noise = noise_from_runs(quantity, families);
    return noise.spread.df > 0 && isfinite(noise.spread.sigma) ? noise : (RaNoise){0};
}

void ra_estimate_noise(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) quantities = ra_verdict_arms_first(verdict);
    set_families(verdict, quantities);

    g_autoptr(GHashTable) families = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < quantities->len; i++) {
        const RaAlignedQuantity *quantity = quantities->pdata[i];
        if (!is_pooled(quantity) || quantity->criteria.ignore == RA_YES)
            continue;
        if (!g_hash_table_contains(families, quantity->family))
            g_hash_table_insert(families, (char *)quantity->family, g_new0(Family, 1));
        Family *family = g_hash_table_lookup(families, quantity->family);
        family->pooled = ra_spread_pool(family->pooled, ra_noise_between_runs(&quantity->samples));
        family->size++;
    }
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        if (quantity->family)
            quantity->test.noise_found = best_estimate(verdict, quantity, families);
    }
}

static bool has_noise_estimate(const RaAlignedQuantity *quantity)
{
    return quantity->test.noise_found.source != RA_NOISE_NONE;
}

void ra_estimate_sample_sizes(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) quantities = ra_verdict_select(verdict, has_noise_estimate);
    RaSampleSizer sizer = ra_sample_sizer(quantities->len);
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        ra_estimate_sample_size(&sizer, &quantity->samples, quantity->test.noise_found,
                                &quantity->test.sample_size);
        /* Never offer a tolerance that would pass a real change. */
        RaSampleSize *size = &quantity->test.sample_size;
        if (quantity->outcome == RA_SHIFTED && size->achievable_tolerance >= quantity->rel_diff)
            size->achievable_tolerance = size->achievable_if_noise_known = NAN;
    }
}
