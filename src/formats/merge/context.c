#include "formats/merge/context.h"

#include "base/instant.h"
#include "base/text.h"
#include "formats/format.h"

#include <string.h>

typedef struct {
    const char *key;
    int rank;
} Candidate;

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->key, b->key);
}

static GArray *list_candidates(const GPtrArray *parts)
{
    static const int ranks[] = {
        [RA_ROLE_MODEL] = 0,   [RA_ROLE_WORKLOAD] = 1, [RA_ROLE_SEED] = 2,
        [RA_ROLE_SETTING] = 3, [RA_ROLE_SOFTWARE] = 4, [RA_ROLE_MACHINE] = 5,
    };
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; parts->len > 1 && i < parts->len; i++) {
        const RaPart *part = parts->pdata[i];
        for (GTreeNode *node = g_tree_node_first(part->run->context); node;
             node = g_tree_node_next(node)) {
            char *key = g_tree_node_key(node);
            RaRole role = g_hash_table_add(seen, key) ? ra_context_role(key) : RA_ROLE_INCIDENTAL;
            if (role != RA_ROLE_INCIDENTAL)
                g_array_append_vals(candidates, &(Candidate){key, ranks[role]}, 1);
        }
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

/* Splits the groups, given as a number for each part, by the value of `key`, or by format if that
 * is NULL. Returns how many groups there are then. */
static guint split_groups(const GPtrArray *parts, guint *groups, const char *key)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const RaPart *part = parts->pdata[i];
        const RaField *field = key ? ra_run_field(part->run, key) : NULL;
        g_autofree char *label = g_strdup_printf("%u %s", groups[i],
                                                 field ? field->value
                                                 : key ? ""
                                                       : part->format);
        if (!g_hash_table_contains(numbers, label))
            g_hash_table_insert(numbers, g_strdup(label), GUINT_TO_POINTER(i));
        groups[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, label));
    }
    return g_hash_table_size(numbers);
}

GPtrArray *ra_merge_telling_keys(const GPtrArray *parts)
{
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GArray) candidates = list_candidates(parts);
    g_autofree guint *groups = g_new0(guint, parts->len);
    guint count = split_groups(parts, groups, NULL);
    for (guint i = 0; i < candidates->len && count < parts->len; i++) {
        const char *key = g_array_index(candidates, Candidate, i).key;
        guint finer = split_groups(parts, groups, key);
        if (finer > count)
            g_ptr_array_add(keys, (char *)key);
        count = finer;
    }
    return keys;
}

/* `direction` is -1 to keep the earlier time, and 1 for the later. */
static const char *outer_time(const char *kept, const char *other, int direction)
{
    RaInstant a;
    RaInstant b;
    if (!ra_instant_parse(other, &b))
        return kept;
    return !ra_instant_parse(kept, &a) || direction * (b.earliest - a.earliest) > 0 ? other : kept;
}

static int gravity(const RaRun *run)
{
    if (ra_run_has_failed_status(run))
        return 3;
    return !run->status ? 0 : g_ascii_strcasecmp(run->status, "partial") == 0 ? 2 : 1;
}

static void merge_header(RaRun *run, const RaPart *part)
{
    const RaRun *from = part->run;
    run->started_at = ra_run_keep(run, outer_time(run->started_at, from->started_at, -1));
    run->finished_at = ra_run_keep(run, outer_time(run->finished_at, from->finished_at, 1));
    if (gravity(from) > gravity(run))
        run->status = ra_run_keep(run, from->status);
    /* Two seals must not pass for either. */
    const char *seal = from->policy_sha256;
    if (seal && g_strcmp0(seal, run->policy_sha256) != 0)
        run->policy_sha256 = ra_run_keep(run, run->policy_sha256 ? "several" : seal);

    for (guint i = 0; i < from->failures->len; i++) {
        RaFailure failure = g_array_index(from->failures, RaFailure, i);
        g_autofree char *reason = g_strdup_printf("%s: %s", part->name, failure.reason);
        failure.reason = reason;
        ra_run_add_failure(run, failure);
    }
}

/* One file's value of a field. */
typedef struct {
    const RaField *field;
    const char *subject;
} Claim;

/* Files may be named by date, so a file is known by its first test and by what its names show.
 * NULL if it measured nothing. */
static const char *subject_of(RaRun *run, const RaPart *part, GHashTable *told_apart)
{
    const char *first = NULL;
    for (guint i = 0; i < part->run->quantities->len; i++) {
        const RaQuantity *quantity = part->run->quantities->pdata[i];
        if (!first || strcmp(quantity->base_name, first) < 0)
            first = quantity->base_name;
    }
    if (!first)
        return NULL;
    g_autoptr(GString) subject = g_string_new(first);
    for (GTreeNode *node = g_tree_node_first(part->run->context); node;
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (g_hash_table_contains(told_apart, field->key))
            g_string_append_printf(subject, " %s", field->value);
    }
    g_autofree char *shortened = ra_text_shorten(subject->str, 300);
    return ra_run_keep(run, shortened);
}

static int compare_claims(const void *left, const void *right)
{
    const Claim *a = left;
    const Claim *b = right;
    int order = strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->field->value, b->field->value);
}

static void settle(G_GNUC_UNUSED void *key, void *value, void *run)
{
    GArray *array = value;
    g_array_sort(array, compare_claims);
    const Claim *claims = (Claim *)(void *)array->data;
    g_autoptr(GString) all = g_string_new(NULL);
    bool is_agreed = true;
    for (guint i = 0; i < array->len; i++) {
        is_agreed &= g_str_equal(claims[i].field->value, claims[0].field->value);
        if (i == 0 || compare_claims(&claims[i - 1], &claims[i]) != 0)
            g_string_append_printf(all, "%s%s for %s", i > 0 ? "; " : "", claims[i].field->value,
                                   claims[i].subject);
    }
    const RaField *first = claims[0].field;
    if (is_agreed)
        ra_run_set_field(run, *first);
    else if (ra_context_role(first->key) != RA_ROLE_INCIDENTAL)
        ra_run_set_field(run, (RaField){first->key, all->str, false});
}

/* The digest that stands in for a metric is needless once another file gives the metric. */
static bool is_scored_elsewhere(const RaRun *run, const char *key)
{
    return g_str_has_prefix(key, RA_UNSCORED_PREFIX) &&
           ra_run_find(run, NULL, key + strlen(RA_UNSCORED_PREFIX));
}

void ra_merge_context(RaRun *run, const RaPart *parts, guint count, GHashTable **told_apart)
{
    g_autoptr(GHashTable) claims =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < count; i++) {
        merge_header(run, &parts[i]);
        const char *subject = subject_of(run, &parts[i], told_apart[i]);
        for (GTreeNode *node = g_tree_node_first(parts[i].run->context); subject && node;
             node = g_tree_node_next(node)) {
            Claim claim = {g_tree_node_value(node), subject};
            char *key = (char *)claim.field->key;
            if (g_hash_table_contains(told_apart[i], key) || is_scored_elsewhere(run, key))
                continue;
            if (!g_hash_table_contains(claims, key))
                g_hash_table_insert(claims, key, g_array_new(FALSE, FALSE, sizeof(Claim)));
            g_array_append_val(g_hash_table_lookup(claims, key), claim);
        }
    }
    g_hash_table_foreach(claims, settle, run);
}
