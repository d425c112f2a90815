#include "bundle/verify/expected.h"

#include "base/json/json.h"
#include "base/number.h"

#include <math.h>

static const char *strength_word(bool is_established)
{
    return is_established ? "established" : "observed";
}

RaExpected *ra_expected_new(const RaVerdict *verdict)
{
    RaExpected *expected = g_new(RaExpected, 1);
    *expected = (RaExpected){
        .verdict = verdict,
        .decision = ra_decision_word(verdict->mode, verdict->decision),
        .strength = verdict->decision == RA_PASS ? strength_word(verdict->is_established) : NULL,
        .run_labels = g_ptr_array_new_with_free_func(g_free),
        .rows = g_array_new(FALSE, FALSE, sizeof(RaExpectedRow)),
    };
    for (guint run = 0; run < verdict->run_count; run++)
        g_ptr_array_add(expected->run_labels, g_strdup(verdict->run_labels[run]));
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        const RaExpectedRow row = {
            .name = quantity->name,
            .quantity = quantity,
            .outcome = ra_decision_word(verdict->mode, quantity->outcome),
            .pass = quantity->passes,
            .is_advisory = !ra_affects_decision(quantity),
            .is_improved = quantity->test.has_improved,
            .is_new = quantity->gate.is_new,
            .estimate = quantity->test.estimate,
        };
        g_array_append_val(expected->rows, row);
    }
    return expected;
}

void ra_expected_free(RaExpected *expected)
{
    g_ptr_array_unref(expected->run_labels);
    g_array_unref(expected->rows);
    g_free(expected);
}

const char *ra_expected_find_decision(RaMode mode, const char *word)
{
    for (RaDecision decision = 0; decision <= RA_PASS; decision++)
        if (g_strcmp0(word, ra_decision_word(mode, decision)) == 0)
            return ra_decision_word(mode, decision);
    return NULL;
}

/* The change in a deterministic quantity is no estimate, so every version must agree on it. */
static void take_published_estimate(RaExpectedRow *row, double published)
{
    bool is_same = published == ra_number_round(row->estimate, RA_EXPECTED_ESTIMATE_DIGITS) ||
                   (isnan(published) && !isfinite(row->estimate));
    if (is_same || g_strcmp0(row->quantity->test.name, "values") == 0)
        return;
    row->estimate = published;
    row->has_other_estimate = true;
}

static bool take_published_row(RaExpectedRow *row, RaMode mode, const cJSON *published)
{
    row->outcome = ra_expected_find_decision(mode, ra_json_get_string(published, "outcome"));
    row->pass = cJSON_IsTrue(ra_json_get(published, "pass"));
    row->is_improved = cJSON_IsTrue(ra_json_get(published, "improved"));
    if (mode == RA_GATE)
        take_published_estimate(row, ra_json_get_number(published, "effect"));
    return row->outcome;
}

RaExpected *ra_expected_as_published(const RaVerdict *verdict, const char *json)
{
    g_autoptr(cJSON) document = ra_json_parse(json, RA_FIRST_LINE, NULL);
    const cJSON *quantities = ra_json_get(document, "quantities");
    g_autoptr(RaExpected) expected = ra_expected_new(verdict);
    expected->decision =
        ra_expected_find_decision(verdict->mode, ra_json_get_string(document, "decision"));
    if (!expected->decision || !cJSON_IsArray(quantities))
        return NULL;
    bool is_pass = g_str_equal(expected->decision, ra_decision_word(verdict->mode, RA_PASS));
    bool is_established =
        g_strcmp0(ra_json_get_string(document, "strength"), strength_word(true)) == 0;
    expected->strength = is_pass ? strength_word(is_established) : NULL;

    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *node = quantities->child; node; node = node->next)
        if (ra_json_get_string(node, "name"))
            g_hash_table_insert(by_name, (char *)ra_json_get_string(node, "name"), node);
    for (guint i = 0; i < expected->rows->len; i++) {
        RaExpectedRow *row = &g_array_index(expected->rows, RaExpectedRow, i);
        if (!take_published_row(row, verdict->mode, g_hash_table_lookup(by_name, row->name)))
            return NULL;
    }
    return g_steal_pointer(&expected);
}

static char *with_remark(const char *word, const char *remark)
{
    return remark ? g_strdup_printf("%s (%s)", word, remark) : g_strdup(word);
}

char *ra_expected_decision_text(const RaExpected *expected)
{
    return with_remark(expected->decision, expected->strength);
}

char *ra_expected_outcome_text(const RaExpectedRow *row)
{
    return with_remark(row->outcome, row->is_advisory   ? "advisory"
                                     : row->is_improved ? "improved"
                                     : row->is_new      ? "new"
                                                        : NULL);
}
