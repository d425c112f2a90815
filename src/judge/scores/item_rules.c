#include "judge/scores/item_rules.h"

#include <string.h>

static bool has_items(const RaAlignedQuantity *quantity)
{
    return quantity->items && quantity->samples.count > 0;
}

/* "correct" for results.correct[id=7] or correct*, and NULL if the selector names no row. The
 * caller frees it. */
static char *column_named_by(const char *selector)
{
    size_t length = strcspn(selector + (*selector == '*'), "[*") + (*selector == '*');
    if (!selector[length])
        return NULL;
    const char *start = selector + length;
    while (start > selector && !strchr(".*", start[-1]))
        start--;
    return g_strndup(start, (size_t)(selector + length - start));
}

static bool names_task_of(const char *selector, const RaAlignedQuantity *score)
{
    const char *const *path = score->samples.of_run[0]->key.path;
    guint depth = g_strv_length((char **)path);
    g_autofree char *field = g_strconcat("=", depth >= 2 ? path[depth - 2] : "", NULL);
    const char *found = depth >= 2 ? strstr(selector, field) : NULL;
    return found && strchr(",]*", found[strlen(field)]);
}

/* The name or glob of the scores that now hold the items that `selector` named. The caller frees
 * it. */
static char *replacement_for(const char *selector, const char *column, const GPtrArray *scores)
{
    const RaAlignedQuantity *last = NULL;
    guint count = 0;
    for (guint i = 0; i < scores->len; i++) {
        const RaAlignedQuantity *score = scores->pdata[i];
        if (!g_str_equal(ra_score_metric(score), column))
            continue;
        if (names_task_of(selector, score))
            return g_strdup(score->name);
        last = score;
        count++;
    }
    return count == 1 ? g_strdup(last->name) : g_strconcat("*.", column, "*", NULL);
}

static RaFinding *explain(const RaFinding *unmatched, const GPtrArray *scores, GHashTable *metrics)
{
    const GPtrArray *rules = ra_finding_arg(unmatched, "rules").list;
    for (guint i = 0; i < rules->len; i++) {
        g_autofree char *column = column_named_by(rules->pdata[i]);
        if (!column || !g_hash_table_contains(metrics, column))
            continue;
        g_autofree char *replacement = replacement_for(rules->pdata[i], column, scores);
        RaFinding *finding = ra_finding_new(
            RA_FINDING_RULE_NAMES_ITEMS,
            RA_ARGS(ra_arg_text("rule", rules->pdata[i]), ra_arg_text("score", replacement)));
        finding->severity = unmatched->severity;
        return finding;
    }
    return NULL;
}

void ra_check_item_rules(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) scores = ra_verdict_select(verdict, has_items);
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < scores->len; i++)
        g_hash_table_add(metrics, (char *)ra_score_metric(scores->pdata[i]));
    for (guint i = verdict->findings->len; i-- > 0;) {
        const RaFinding *unmatched = verdict->findings->pdata[i];
        bool is_about_rules = unmatched->code == RA_FINDING_STRICT_RULE_UNMATCHED ||
                              unmatched->code == RA_FINDING_RULE_UNMATCHED;
        RaFinding *finding = is_about_rules ? explain(unmatched, scores, metrics) : NULL;
        if (finding) /* before the other, so that it gives the verdict's reason */
            g_ptr_array_insert(verdict->findings, (gint)i, finding);
    }
}
