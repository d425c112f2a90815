/* The run-to-run noise that the data show. Two runs say almost nothing about one quantity, so
 * siblings, which measure the same thing on other models and arms, pool their estimates. */
#include "judge/modes/steps.h"

#include "base/words.h"
#include "judge/methods/noise.h"
#include "record/names/infer_kind.h"

#include <math.h>

typedef struct {
    RaSpread pooled;
    guint size;
} Family;

static void add_arm_words(GHashTable *arm_words, const char *label)
{
    g_auto(GStrv) words = ra_split_words(label);
    for (char **word = words; *word; word++)
        g_hash_table_add(arm_words, g_strdup(*word));
}

static void name_families(const RaVerdict *verdict, const GPtrArray *rows)
{
    g_autoptr(GHashTable) arm_words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        if (row->arms.derivation) {
            add_arm_words(arm_words, row->arms.candidate_label);
            add_arm_words(arm_words, row->arms.reference_label);
        }
    }
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        if (row->class != RA_CLASS_NOISY || row->usable_count == 0)
            continue;
        g_autofree char *family = ra_infer_family(row->usable[0]->key.path, arm_words);
        row->family = g_string_chunk_insert_const(verdict->strings, family);
    }
}

/* A row that shifted shows a change, and not noise. */
static bool pools(const RaAlignedQuantity *row)
{
    return ra_is_compared_noisy(row) && row->outcome != RA_SHIFTED && !row->arms.derivation &&
           row->logarithmic && row->usable_count < RA_ENOUGH_RUNS;
}

static RaNoise between_runs(const RaAlignedQuantity *row, GHashTable *families)
{
    const Family *family = pools(row) ? g_hash_table_lookup(families, row->family) : NULL;
    RaNoise noise = family && family->size > 1
                        ? (RaNoise){family->pooled, RA_NOISE_SIBLINGS}
                        : (RaNoise){ra_noise_between_runs(row), RA_NOISE_RUNS};
    double floor = ra_noise_floor(row);
    if (noise.spread.df == 0) /* a single run, whose rounds say what it would be without drift */
        return (RaNoise){{floor, ra_noise_between_launches(row).df}, RA_NOISE_RECORD};
    return noise.spread.sigma >= floor ? noise
                                       : (RaNoise){{floor, noise.spread.df}, RA_NOISE_RECORD};
}

static RaNoise noise_found(const RaVerdict *verdict, const RaAlignedQuantity *row,
                           GHashTable *families)
{
    if (verdict->paired && row->usable_count >= 2) {
        double unused = 0;
        RaSpread error = ra_noise_of_pairs(row, row->usable[0], row->usable[1], &unused);
        if (error.df > 0)
            return (RaNoise){{error.sigma / G_SQRT2, error.df}, RA_NOISE_PAIRED_ROUNDS};
    }
    RaNoise noise = ra_noise_from_pilots(row);
    if (!noise.source && row->arms.derivation) {
        noise.spread = ra_noise_from_arms(row, row->arms.candidate->found.spread,
                                          row->arms.reference->found.spread);
        noise.source = RA_NOISE_ARMS;
    }
    if (noise.spread.df == 0)
        noise = between_runs(row, families);
    return noise.spread.df > 0 && isfinite(noise.spread.sigma) ? noise : (RaNoise){0};
}

void ra_find_noise(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) rows = ra_verdict_arms_first(verdict);
    name_families(verdict, rows);

    g_autoptr(GHashTable) families = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        if (!pools(row) || row->criteria.ignore == RA_YES)
            continue;
        if (!g_hash_table_contains(families, row->family))
            g_hash_table_insert(families, (char *)row->family, g_new0(Family, 1));
        Family *family = g_hash_table_lookup(families, row->family);
        family->pooled = ra_spread_pool(family->pooled, ra_noise_between_runs(row));
        family->size++;
    }
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        if (row->family)
            row->found = noise_found(verdict, row, families);
    }
}
