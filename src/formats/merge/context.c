#include "formats/merge/context.h"

#include "base/instant.h"
#include "base/text.h"
#include "finding/message.h"
#include "formats/format.h"
#include "record/editing/copy.h"
#include "record/extremes.h"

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

/* The context keys of the parts, with those that make the most useful names first. */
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

static void append_origin(GString *label, const RaPart *part)
{
    g_string_append(label, part->format);
    for (guint i = 0; part->path_fields && i < part->path_fields->len; i++)
        g_string_append_printf(label, "/%s", g_array_index(part->path_fields, RaField, i).value);
}

/* groups[i] is the group number of part i. Splits each group by the value of `key`, or by format
 * and path fields if `key` is NULL. Returns the new number of groups. */
static guint split_groups(const GPtrArray *parts, guint *groups, const char *key)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const RaPart *part = parts->pdata[i];
        const RaField *field = key ? ra_run_field(part->run, key) : NULL;
        g_autoptr(GString) label = g_string_new(NULL);
        g_string_printf(label, "%u %s", groups[i], field ? field->value : "");
        if (!key)
            append_origin(label, part);
        if (!g_hash_table_contains(numbers, label->str))
            g_hash_table_insert(numbers, g_strdup(label->str), GUINT_TO_POINTER(i));
        groups[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, label->str));
    }
    return g_hash_table_size(numbers);
}

GPtrArray *ra_merge_distinguishing_keys(const GPtrArray *parts)
{
    GPtrArray *keys = g_ptr_array_new();
    g_autoptr(GArray) candidates = list_candidates(parts);
    g_autofree guint *groups = g_new0(guint, parts->len);
    guint count = split_groups(parts, groups, NULL);
    for (guint i = 0; i < candidates->len && count < parts->len; i++) {
        const char *key = g_array_index(candidates, Candidate, i).key;
        guint new_count = split_groups(parts, groups, key);
        if (new_count > count)
            g_ptr_array_add(keys, (char *)key);
        count = new_count;
    }
    return keys;
}

/* Returns the earlier time if `direction` is -1, and the later time if it is 1. */
static const char *extreme_time(const char *current, const char *other, int direction)
{
    RaInstant a;
    RaInstant b;
    if (!ra_instant_parse(other, &b))
        return current;
    return !ra_instant_parse(current, &a) || direction * (b.earliest - a.earliest) > 0 ? other
                                                                                       : current;
}

/* Ranks statuses from 0 to 3: none, complete, partial, failed. The merged run gets the highest. */
static int status_severity(const RaRun *run)
{
    if (ra_run_has_failed_status(run))
        return 3;
    return !run->status ? 0 : g_ascii_strcasecmp(run->status, "partial") == 0 ? 2 : 1;
}

static void merge_header(RaRun *run, const RaPart *part)
{
    const RaRun *from = part->run;
    run->started_at = ra_run_intern(run, extreme_time(run->started_at, from->started_at, -1));
    run->finished_at = ra_run_intern(run, extreme_time(run->finished_at, from->finished_at, 1));
    if (status_severity(from) > status_severity(run))
        run->status = ra_run_intern(run, from->status);
    /* A run whose files were launched under different policies must match neither policy. */
    const char *policy_hash = from->policy_sha256;
    if (policy_hash && g_strcmp0(policy_hash, run->policy_sha256) != 0)
        run->policy_sha256 = ra_run_intern(run, run->policy_sha256 ? "several" : policy_hash);

    ra_run_copy_columns(run, from);
    for (guint i = 0; i < from->failures->len; i++) {
        RaFailure failure = g_array_index(from->failures, RaFailure, i);
        g_autofree char *reason = g_strdup_printf("%s: %s", part->name, failure.reason);
        failure.reason = reason;
        ra_run_add_failure(run, failure);
    }
}

/* Moves the notes of `part` to `run`. Of the notes that several files have in the same words, the
 * first is kept. `seen` is the set of those words. */
static void merge_notes(RaRun *run, const RaPart *part, GHashTable *seen)
{
    gsize count = 0;
    g_autofree RaFinding **notes = (RaFinding **)g_ptr_array_steal(part->run->notes, &count);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_add(seen, ra_finding_message(notes[i])))
            g_ptr_array_add(run->notes, notes[i]);
        else
            ra_finding_free(notes[i]);
    }
}

/* One file's value of a field. */
typedef struct {
    const RaField *field;
    const char *file_label;
} FileValue;

/* Labels a file by its alphabetically first quantity and the field values in its quantity names.
 * File names often contain dates, so only a configuration or a file of answers is labelled by its
 * name. NULL for any other file that has no quantities. */
static const char *label_for_file(RaRun *run, const RaPart *part, GHashTable *keys_in_names)
{
    const char *first = NULL;
    for (guint i = 0; i < part->run->quantities->len; i++) {
        const RaQuantity *quantity = part->run->quantities->pdata[i];
        if (!first || strcmp(quantity->base_name, first) < 0)
            first = quantity->base_name;
    }
    if (!first)
        return part->is_configuration || ra_run_has_results(part->run) ? part->series.short_name
                                                                       : NULL;
    g_autoptr(GString) file_label = g_string_new(first);
    for (GTreeNode *node = g_tree_node_first(part->run->context); node;
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (g_hash_table_contains(keys_in_names, field->key))
            g_string_append_printf(file_label, " %s", field->value);
    }
    g_autofree char *shortened = ra_text_shorten(file_label->str, 300);
    return ra_run_intern(run, shortened);
}

static int compare_file_values(const void *left, const void *right)
{
    const FileValue *a = left;
    const FileValue *b = right;
    int order = strcmp(a->file_label, b->file_label);
    return order ? order : strcmp(a->field->value, b->field->value);
}

/* Sets one field of the merged run. `value` is the GArray of FileValue for that field. */
static void merge_field(G_GNUC_UNUSED void *key, void *value, void *run)
{
    GArray *array = value;
    g_array_sort(array, compare_file_values);
    const FileValue *values = (FileValue *)(void *)array->data;
    g_autoptr(GString) all = g_string_new(NULL);
    bool all_agree = true;
    for (guint i = 0; i < array->len; i++) {
        all_agree &= g_str_equal(values[i].field->value, values[0].field->value);
        if (i == 0 || compare_file_values(&values[i - 1], &values[i]) != 0)
            g_string_append_printf(all, "%s%s for %s", i > 0 ? "; " : "", values[i].field->value,
                                   values[i].file_label);
    }
    const RaField *first = values[0].field;
    if (all_agree)
        ra_run_set_field(run, *first);
    else if (ra_context_role(first->key) != RA_ROLE_INCIDENTAL)
        ra_run_set_field(run, (RaField){first->key, all->str, false});
}

/* A hash of unscored outputs is a placeholder for a score, and is dropped if another file gives
 * that score. */
static bool is_scored_elsewhere(const RaRun *run, const char *key)
{
    return g_str_has_prefix(key, RA_UNSCORED_PREFIX) &&
           ra_run_find(run, NULL, key + strlen(RA_UNSCORED_PREFIX));
}

void ra_merge_context(RaRun *run, const RaPart *parts, guint count, GHashTable **keys_in_names)
{
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) seen_notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        merge_header(run, &parts[i]);
        merge_notes(run, &parts[i], seen_notes);
        const char *file_label = label_for_file(run, &parts[i], keys_in_names[i]);
        for (GTreeNode *node = g_tree_node_first(parts[i].run->context); file_label && node;
             node = g_tree_node_next(node)) {
            FileValue file_value = {g_tree_node_value(node), file_label};
            char *key = (char *)file_value.field->key;
            if (g_hash_table_contains(keys_in_names[i], key) || is_scored_elsewhere(run, key))
                continue;
            if (!g_hash_table_contains(values, key))
                g_hash_table_insert(values, key, g_array_new(FALSE, FALSE, sizeof(FileValue)));
            g_array_append_val(g_hash_table_lookup(values, key), file_value);
        }
    }
    g_hash_table_foreach(values, merge_field, run);

    g_autofree const RaRun **runs = g_new(const RaRun *, count);
    for (guint i = 0; i < count; i++)
        runs[i] = parts[i].run;
    ra_extremes_merge(run, runs, count);
}
