/* Whether the runs measured the same thing, and what else differs between them. */
#include "judge/modes/steps.h"

#include "base/text.h"
#include "base/words.h"
#include "judge/phrase.h"
#include "record/names/model_path.h"
#include "record/naming.h"

/* A glob may leave the section out: "seed" matches settings.seed. */
static bool glob_matches(const char *glob, const char *key)
{
    return g_pattern_match_simple(glob, key) ||
           g_pattern_match_simple(glob, ra_context_short_key(key));
}

static bool is_listed(const GPtrArray *globs, const char *key)
{
    for (guint i = 0; i < globs->len; i++)
        if (glob_matches(globs->pdata[i], key))
            return true;
    return false;
}

static GPtrArray *all_keys(const RaVerdict *verdict)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *keys = g_ptr_array_new();
    for (guint i = 0; i < verdict->run_count; i++) {
        GTree *context = verdict->runs[i]->context;
        for (GTreeNode *node = g_tree_node_first(context); node; node = g_tree_node_next(node))
            if (g_hash_table_add(seen, g_tree_node_key(node)))
                g_ptr_array_add(keys, g_tree_node_key(node));
    }
    g_ptr_array_sort(keys, ra_text_compare);
    return keys;
}

static bool names_the_same(const char *left, const char *right)
{
    g_auto(RaModelPath) a = ra_model_path_split(left);
    g_auto(RaModelPath) b = ra_model_path_split(right);
    return g_str_equal(a.name, b.name) &&
           (!a.snapshot || !b.snapshot || g_str_equal(a.snapshot, b.snapshot));
}

/* Whether two runs that both record the field give it different values. */
static bool conflicts(const char *const *values, guint count)
{
    const char *first = NULL;
    for (guint i = 0; i < count; i++) {
        if (values[i] && first && !names_the_same(values[i], first))
            return true;
        first = first ? first : values[i];
    }
    return false;
}

static bool defines_experiment(RaMode mode, RaRole role)
{
    return role == RA_ROLE_WORKLOAD ||
           (mode == RA_AUDIT && (role == RA_ROLE_MODEL || role == RA_ROLE_SEED));
}

static void compare_field(RaVerdict *verdict, const char *key)
{
    g_autofree const char **values = g_new0(const char *, verdict->run_count);
    bool differs = false;
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaField *field = ra_run_field(verdict->runs[i], key);
        values[i] = field ? field->value : NULL;
        differs |= g_strcmp0(values[i], values[0]) != 0;
    }
    if (!differs)
        return;
    RaRole role = ra_context_role(key);
    bool must_match = is_listed(verdict->policy->must_match, key);
    if (role == RA_ROLE_INCIDENTAL && !must_match)
        return;
    bool blocks = !is_listed(verdict->policy->may_differ, key) &&
                  (must_match || (defines_experiment(verdict->mode, role) &&
                                  conflicts(values, verdict->run_count)));
    RaDifference difference = {key, role, g_steal_pointer(&values), blocks};
    g_array_append_val(verdict->differences, difference);
}

static void require_fields(RaVerdict *verdict, const GPtrArray *keys)
{
    const GPtrArray *globs = verdict->policy->must_match;
    for (guint i = 0; i < globs->len; i++) {
        bool found = false;
        for (guint j = 0; j < keys->len && !found; j++)
            found = glob_matches(globs->pdata[i], keys->pdata[j]);
        if (!found)
            ra_verdict_add_finding(verdict, "context_missing", RA_INCOMPARABLE, NULL,
                                   "The policy requires %s to match, but no run records it.",
                                   (const char *)globs->pdata[i]);
    }
}

static void report_differences(RaVerdict *verdict)
{
    if (verdict->mode == RA_GATE && verdict->differences->len == 0 &&
        ra_run_field(verdict->runs[0], "software.reproaudit"))
        ra_verdict_add_finding(
            verdict, "same_sides", RA_PASS, NULL,
            "Base and head ran the same commands, programs and models, as far as their "
            "records show.");
    g_autoptr(GPtrArray) blocking = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GPtrArray) one_sided = g_ptr_array_new();
    for (guint i = 0; i < verdict->differences->len; i++) {
        const RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        GPtrArray *list = difference->blocks                                       ? blocking
                          : ra_difference_is_known(difference, verdict->run_count) ? others
                                                                                   : one_sided;
        g_ptr_array_add(list, (char *)difference->key);
    }
    if (blocking->len > 0)
        ra_verdict_add_finding(verdict, "context_mismatch", RA_INCOMPARABLE, NULL,
                               "The runs are not the same experiment: they differ in %s.",
                               ra_phrase_list(verdict, blocking));
    if (others->len > 0)
        ra_verdict_add_finding(verdict, "context_difference", RA_PASS, NULL,
                               "The runs differ in %s: the first %s for any change.",
                               ra_phrase_list(verdict, others),
                               ra_phrase_agree(others->len, "suspect", "suspects"));
    if (one_sided->len > 0)
        ra_verdict_add_finding(
            verdict, "context_not_recorded", RA_PASS, NULL,
            "Not every run records %s, so whether they agree there is not known.",
            ra_phrase_list(verdict, one_sided));
}

void ra_compare_context(RaVerdict *verdict)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(verdict->runs, verdict->run_count);
    g_autoptr(GPtrArray) keys = all_keys(verdict);
    for (guint i = 0; i < keys->len; i++)
        if (!ra_naming_shows(naming, NULL, keys->pdata[i])) /* rows line up on those */
            compare_field(verdict, keys->pdata[i]);
    report_differences(verdict);
    require_fields(verdict, keys);
}

/* A host's name says nothing, since CI machines of one type each have their own. A driver is
 * software, and may be the very change that is being gated. */
static bool names_hardware(const char *key)
{
    static const char *const hardware[] = {"cpu",       "cpus",   "gpu",         "gpus",
                                           "processor", "device", "accelerator", "chip",
                                           "arch",      "cores",  "vram",        NULL};
    static const char *const other[] = {"driver", "version", "uuid", "temperature", "temp", NULL};
    g_auto(GStrv) words = ra_split_words(ra_context_short_key(key));
    bool is_hardware = false;
    for (char **word = words; *word; word++) {
        if (g_strv_contains(other, *word))
            return false;
        is_hardware |= g_strv_contains(hardware, *word);
    }
    return is_hardware && ra_context_role(key) == RA_ROLE_MACHINE;
}

bool ra_check_hardware(RaVerdict *verdict, GPtrArray *rows)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint i = 0; i < verdict->differences->len; i++) {
        RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        if (names_hardware(difference->key) && conflicts(difference->values, verdict->run_count) &&
            !is_listed(verdict->policy->may_differ, difference->key)) {
            difference->blocks = true;
            g_ptr_array_add(keys, (char *)difference->key);
        }
    }
    if (keys->len > 0)
        ra_verdict_add_finding(
            verdict, "different_hardware", RA_INCOMPARABLE, rows,
            "Noisy quantities cannot be compared across hardware, and the runs differ in %s.",
            ra_phrase_list(verdict, keys));
    return keys->len > 0;
}

GPtrArray *ra_measured_on(const RaRun *run)
{
    GPtrArray *fields = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node)) {
        RaField *field = g_tree_node_value(node);
        if (names_hardware(field->key) || ra_context_role(field->key) == RA_ROLE_WORKLOAD)
            g_ptr_array_add(fields, field);
    }
    return fields;
}

bool ra_check_pilots_apply(RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const cJSON *node = policy->measured_on ? policy->measured_on->child : NULL; node;
         node = node->next) {
        const RaField *field = ra_run_field(verdict->runs[0], node->string);
        if (field && !names_the_same(field->value, node->valuestring) &&
            !is_listed(policy->may_differ, node->string))
            g_ptr_array_add(keys, node->string);
    }
    if (keys->len > 0 && g_hash_table_size(policy->noise) > 0)
        ra_verdict_add_finding(
            verdict, "pilots_elsewhere", RA_PASS, NULL,
            "The policy's pilots differ from these runs in %s, so the noise that they "
            "measured was not used.",
            ra_phrase_list(verdict, keys));
    return keys->len == 0;
}
