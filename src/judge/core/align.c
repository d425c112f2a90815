/* Lines the runs' quantities up by name, and looks up what the policy asks of each. */
#include "judge/modes/steps.h"

#include "base/text.h"
#include "judge/phrase.h"
#include "record/names/infer_kind.h"
#include "record/naming.h"

#include <math.h>

static RaAlignedQuantity *new_row(const RaVerdict *verdict, const char *name)
{
    /* One block, because every step walks all rows, and waits for each pointer that it follows. */
    size_t count = verdict->run_count;
    RaAlignedQuantity *row = g_malloc0(sizeof *row + 2 * count * sizeof(const RaQuantity *));
    const RaQuantity **quantities = (const RaQuantity **)(row + 1);
    *row = (RaAlignedQuantity){
        .name = g_string_chunk_insert(verdict->strings, name),
        .in_run = quantities,
        .usable = quantities + count,
        .p = NAN,
        .interval = {NAN, NAN},
        .confidence = 0.95,
        .change = {.estimate = NAN, .detectable = NAN, .items_needed = NAN},
        .way_out = {.rounds_needed = NAN,
                    .rounds_range = {NAN, NAN},
                    .could_hold = NAN,
                    .could_hold_if_known = NAN},
        .outcome = RA_PASS,
    };
    return row;
}

static GPtrArray *line_up(RaVerdict *verdict)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(verdict->runs, verdict->run_count);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *rows = g_ptr_array_new();
    for (guint run = 0; run < verdict->run_count; run++) {
        const GPtrArray *quantities = verdict->runs[run]->quantities;
        for (guint i = 0; i < quantities->len; i++) {
            g_autofree char *name =
                ra_key_name(&((const RaQuantity *)quantities->pdata[i])->key, naming);
            RaAlignedQuantity *row = g_hash_table_lookup(by_name, name);
            if (!row) {
                row = new_row(verdict, name);
                g_hash_table_insert(by_name, (char *)row->name, row);
                g_ptr_array_add(rows, row);
            }
            if (row->in_run[run])
                ra_verdict_add_finding(verdict, "ambiguous_name", RA_INCOMPARABLE, NULL,
                                       "Two results of %s line up under the one name %s.",
                                       ra_verdict_run_label(verdict, run), name);
            row->in_run[run] = quantities->pdata[i];
        }
    }
    g_ptr_array_sort(rows, ra_aligned_order);
    return rows;
}

/* The first run that has a quantity says what it is, so a later one cannot soften its class. */
static void describe(const RaVerdict *verdict, RaAlignedQuantity *row, const bool *is_sampled)
{
    guint first = 0;
    while (!row->in_run[first])
        first++;
    const RaQuantity *quantity = row->in_run[first];
    row->info = ra_infer_info(quantity->key.path, quantity->info);
    if (row->info.kind == RA_KIND_SCORE && is_sampled[first] && !quantity->info.expected)
        row->info.expected = RA_CLASS_NOISY;
    if (row->criteria.better)
        row->info.better = row->criteria.better;
    for (guint run = 0; run < verdict->run_count; run++)
        if (row->in_run[run] && ra_quantity_is_finite(row->in_run[run]))
            row->usable[row->usable_count++] = row->in_run[run];
}

static void report_unmatched_rules(RaVerdict *verdict, const bool *matched)
{
    const RaPolicy *policy = verdict->policy;
    g_autoptr(GPtrArray) strict = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < policy->rules->len; i++) {
        const RaRule *rule = &g_array_index(policy->rules, RaRule, i);
        if (!matched[i] && !rule->optional)
            g_ptr_array_add(ra_criteria_are_stricter(&rule->terms, &policy->defaults) ? strict
                                                                                      : others,
                            (char *)rule->selector);
    }
    if (strict->len > 0)
        ra_verdict_add_finding(
            verdict, "rule_matches_nothing", RA_INCOMPLETE, NULL,
            "The policy sets stricter terms for %s, but no quantity matches, so they "
            "were not checked.",
            ra_phrase_list(verdict, strict));
    if (others->len > 0)
        ra_verdict_add_finding(verdict, "rule_matches_nothing", RA_PASS, NULL,
                               "No quantity matches the policy's %s for %s.",
                               ra_phrase_agree(others->len, "rule", "rules"),
                               ra_phrase_list(verdict, others));
}

static void report_unmatched_noise(RaVerdict *verdict, const GPtrArray *rows)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        if (row->pilots)
            g_hash_table_add(used, (RaPilotNoise *)row->pilots);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    GHashTableIter iterator;
    void *name = NULL;
    void *noise = NULL;
    g_hash_table_iter_init(&iterator, verdict->policy->noise);
    while (g_hash_table_iter_next(&iterator, &name, &noise)) {
        if (g_hash_table_contains(used, noise))
            continue;
        RaCriteria terms = ra_policy_criteria(verdict->policy, name, NULL);
        if (terms.ignore != RA_YES && terms.advisory != RA_YES)
            g_ptr_array_add(names, name);
    }
    g_ptr_array_sort(names, ra_text_compare);
    if (names->len > 0)
        ra_verdict_add_finding(verdict, "missing_quantity", RA_INCOMPLETE, NULL,
                               "The pilots measured %s, which none of these runs has.",
                               ra_phrase_list(verdict, names));
}

void ra_align(RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    g_autofree bool *matched = g_new0(bool, policy->rules->len + 1);
    g_autofree bool *is_sampled = g_new0(bool, verdict->run_count);
    for (guint run = 0; run < verdict->run_count; run++)
        is_sampled[run] = ra_run_is_sampled(verdict->runs[run]);

    bool pilots_apply = ra_check_pilots_apply(verdict);
    g_autoptr(GPtrArray) rows = line_up(verdict);
    for (guint i = 0; i < rows->len; i++) {
        RaAlignedQuantity *row = rows->pdata[i];
        row->criteria = ra_policy_criteria(policy, row->name, matched);
        row->pilots = g_hash_table_lookup(policy->noise, row->name);
        row->pilots_apply = pilots_apply;
        describe(verdict, row, is_sampled);
        g_ptr_array_add(row->criteria.ignore == RA_YES ? verdict->ignored : verdict->rows, row);
    }
    report_unmatched_rules(verdict, matched);
    report_unmatched_noise(verdict, rows);
}
