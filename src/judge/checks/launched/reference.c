#include "judge/checks/launched/reference.h"

#include <string.h>

#define SECTION "workload."
#define LOGITS_HASH ".reference_logits_sha256"

/* Whether every run has the field, with the same value. */
static bool all_agree(const RaVerdict *verdict, const char *key)
{
    const RaField *first = ra_run_field(verdict->runs[0], key);
    for (guint i = 1; first && i < verdict->run_count; i++) {
        const RaField *field = ra_run_field(verdict->runs[i], key);
        if (!field || !g_str_equal(field->value, first->value))
            return false;
    }
    return first;
}

static bool agree_for_task(const RaVerdict *verdict, const char *section, const char *task,
                           const char *name)
{
    g_autofree char *key = g_strjoin(".", section, task, name, NULL);
    return all_agree(verdict, key);
}

static bool ran_same_programs(const RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->run_count; i++)
        for (GTreeNode *node = g_tree_lower_bound(verdict->runs[i]->context, "software.");
             node && g_str_has_prefix(g_tree_node_key(node), "software.");
             node = g_tree_node_next(node))
            if (g_str_has_suffix(g_tree_node_key(node), "_sha256") &&
                !all_agree(verdict, g_tree_node_key(node)))
                return false;
    return true;
}

bool ra_is_recomputed_reference(const RaVerdict *verdict, const char *key)
{
    if (!g_str_has_prefix(key, SECTION) || !g_str_has_suffix(key + strlen(SECTION), LOGITS_HASH))
        return false;
    g_autofree char *task =
        g_strndup(key + strlen(SECTION), strlen(key) - strlen(SECTION) - strlen(LOGITS_HASH));
    /* Version 0.1.0 recorded no hash of the settings, but the file name in its commands is one. */
    bool has_same_settings =
        agree_for_task(verdict, "settings", task, "reference_settings_sha256") ||
        all_agree(verdict, "settings.commands");
    /* In a gate the build may be the change, and a broken build would break its reference too. */
    return has_same_settings && agree_for_task(verdict, "workload", task, "reference_sha256") &&
           agree_for_task(verdict, "workload", task, "corpus_sha256") &&
           (verdict->mode != RA_GATE || ran_same_programs(verdict));
}
