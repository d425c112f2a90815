#include "formats/merge/merge.h"

#include "base/digest.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/merge/context.h"
#include "formats/merge/quantity.h"
#include "record/naming.h"

#include <math.h>
#include <string.h>

/* A quantity of one file. */
typedef struct {
    const RaPart *part;
    const RaQuantity *quantity;
    const RaQuantity *itemised; /* the one whose items count, which another file may hold */
    const RaRow *row;           /* in the merged run */
} Occurrence;

/* The occurrences of each test, in order of first appearance. */
static GPtrArray *group_by_test(const RaPart *parts, guint count)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (const RaPart *part = parts; part < parts + count; part++) {
        for (guint i = 0; i < part->run->quantities->len; i++) {
            const RaQuantity *quantity = part->run->quantities->pdata[i];
            GArray *test = g_hash_table_lookup(by_name, quantity->base_name);
            if (!test) {
                test = g_array_new(FALSE, FALSE, sizeof(Occurrence));
                g_hash_table_insert(by_name, (char *)quantity->base_name, test);
                g_ptr_array_add(tests, test);
            }
            Occurrence occurrence = {part, quantity, quantity, NULL};
            g_array_append_val(test, occurrence);
        }
    }
    return tests;
}

static bool is_samples(const Occurrence *occurrence)
{
    return g_str_equal(occurrence->part->format, ra_format_lm_eval_samples.name);
}

/* lm-eval writes a score in one file and the items behind it in another: one measurement. */
static void fold_items(GArray *test)
{
    Occurrence *pair = (Occurrence *)(void *)test->data;
    if (test->len != 2 || g_str_equal(pair[0].part->format, pair[1].part->format) ||
        (pair[0].quantity->items && pair[1].quantity->items) ||
        !(fabs(pair[0].quantity->value - pair[1].quantity->value) <=
          1e-6 * fabs(pair[0].quantity->value)))
        return;
    bool has_items = pair[0].quantity->items || pair[1].quantity->items;
    if (!has_items && !is_samples(&pair[0]) && !is_samples(&pair[1]))
        return;
    guint with_items = has_items ? pair[1].quantity->items != NULL : is_samples(&pair[1]);
    pair[!with_items].itemised = pair[with_items].quantity;
    g_array_remove_index(test, with_items);
}

typedef struct {
    RaRun *run;
    const RaPart *parts;
    GHashTable *keys_by_parts; /* the same files share many tests, and are compared only once */
} Merger;

/* The context keys that tell apart the files that measure `test`. The merger owns the array. */
static const GPtrArray *telling_keys(const Merger *merger, const GArray *test)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < test->len; i++) {
        const RaPart *part = g_array_index(test, Occurrence, i).part;
        if (parts->len > 0 && parts->pdata[parts->len - 1] == part)
            continue;
        g_ptr_array_add(parts, (RaPart *)part);
        g_string_append_printf(numbers, "%td ", part - merger->parts);
    }
    if (!g_hash_table_contains(merger->keys_by_parts, numbers->str))
        g_hash_table_insert(merger->keys_by_parts, g_strdup(numbers->str),
                            ra_merge_telling_keys(parts));
    return g_hash_table_lookup(merger->keys_by_parts, numbers->str);
}

static bool mixes_formats(const GArray *test)
{
    const Occurrence *all = (Occurrence *)(void *)test->data;
    for (guint i = 1; i < test->len; i++)
        if (!g_str_equal(all[i].part->format, all[0].part->format))
            return true;
    return false;
}

/* A field may hold a whole log, and a name has to stay readable. */
static RaField fit_for_name(RaRun *run, RaField field)
{
    const size_t longest = 120;
    if (strlen(field.value) <= longest)
        return field;
    g_autofree char *start = ra_text_shorten(field.value, 24);
    g_autofree char *digest = ra_digest_sha256(field.value, strlen(field.value));
    g_autofree char *value = g_strdup_printf("%s%.12s", start, digest);
    return (RaField){field.key, ra_run_keep(run, value), false};
}

static const RaRow *merged_row(RaRun *run, const Occurrence *occurrence, const GPtrArray *keys,
                               bool formats_differ, const char *file)
{
    const RaRow *own = occurrence->quantity->key.row;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; own && i < own->field_count; i++) {
        g_array_append_val(fields, own->fields[i]);
        g_hash_table_add(taken, (char *)own->fields[i].key);
    }
    RaField format = {"settings.file_format", occurrence->part->format, false};
    if (formats_differ && g_hash_table_add(taken, (char *)format.key))
        g_array_append_val(fields, format);
    RaField name = {"settings.file", file, false};
    if (file && g_hash_table_add(taken, (char *)name.key))
        g_array_append_val(fields, name);
    for (guint i = 0; i < keys->len; i++) {
        const RaField *field = ra_run_field(occurrence->part->run, keys->pdata[i]);
        if (!field || g_hash_table_contains(taken, field->key))
            continue;
        RaField short_field = fit_for_name(run, *field);
        g_array_append_val(fields, short_field);
    }
    /* A field shows in names only where it varies within a table, so rivals must share one. */
    const char *table = formats_differ ? occurrence->quantity->base_name : own ? own->table : "";
    return fields->len ? ra_run_row(run, table, (RaField *)(void *)fields->data, fields->len)
                       : NULL;
}

/* A log of perplexity does not say which model it is of, so ppl-small.log and ppl-big.log would
 * pass for repeats. Files that would share a row are kept apart by their series, where they have
 * one. */
static void assign_rows(const Merger *merger, GArray *test)
{
    RaRun *run = merger->run;
    const GPtrArray *keys = telling_keys(merger, test);
    bool formats_differ = mixes_formats(test);
    g_autoptr(GHashTable) series = g_hash_table_new(NULL, NULL); /* by row */
    g_autoptr(GHashTable) contested = g_hash_table_new(NULL, NULL);
    Occurrence *first = (Occurrence *)(void *)test->data;
    for (Occurrence *each = first; each < first + test->len; each++) {
        each->row = merged_row(run, each, keys, formats_differ, NULL);
        const char *other = g_hash_table_lookup(series, each->row);
        if (other && !g_str_equal(other, each->part->series))
            g_hash_table_add(contested, (RaRow *)each->row);
        g_hash_table_insert(series, (RaRow *)each->row, each->part->series);
    }
    for (Occurrence *each = first; each < first + test->len; each++)
        if (g_hash_table_contains(contested, each->row) && *each->part->series)
            each->row = merged_row(run, each, keys, formats_differ, each->part->series);
}

/* The first key that states an arm, or a zero key. Some files have the arm only in the name. */
static RaKey find_key_with_arm(const GArray *test)
{
    for (guint i = 0; i < test->len; i++)
        if (g_array_index(test, Occurrence, i).quantity->key.arm)
            return g_array_index(test, Occurrence, i).quantity->key;
    return (RaKey){0};
}

static bool merge_test(const Merger *merger, GArray *test, GError **error)
{
    RaRun *run = merger->run;
    fold_items(test);
    assign_rows(merger, test);
    const RaKey with_arm = find_key_with_arm(test);
    for (guint i = 0; i < test->len; i++) {
        const Occurrence *occurrence = &g_array_index(test, Occurrence, i);
        const RaQuantity *from = occurrence->quantity;
        RaQuantity *merged = ra_run_find(run, occurrence->row, from->base_name);
        if (merged && !ra_merge_repeat(merged, from, error))
            return ra_fail_at(error, "%s", occurrence->part->name);
        if (merged)
            continue;
        RaKey key = with_arm.arm ? with_arm : from->key;
        key.row = occurrence->row;
        merged = ra_run_quantity_for_key(run, &key, error);
        if (!merged)
            return false;
        ra_merge_first(run, merged, from, occurrence->itemised);
    }
    return true;
}

/* For each part, the keys that the names of all its quantities show. */
static GPtrArray *keys_in_names(const RaRun *run, const GPtrArray *tests, const RaPart *parts,
                                guint count)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autofree bool *seen = g_new0(bool, count);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(sets, g_hash_table_new(g_str_hash, g_str_equal));
    for (guint i = 0; i < tests->len; i++) {
        const GArray *test = tests->pdata[i];
        for (guint j = 0; j < test->len; j++) {
            const Occurrence *occurrence = &g_array_index(test, Occurrence, j);
            const RaRow *row = occurrence->row;
            ptrdiff_t part = occurrence->part - parts;
            g_autoptr(GHashTable) before = sets->pdata[part];
            sets->pdata[part] = g_hash_table_new(g_str_hash, g_str_equal);
            for (guint k = 0; row && k < row->field_count; k++) {
                const char *key = row->fields[k].key;
                if (ra_naming_shows(naming, row->table, key) &&
                    (!seen[part] || g_hash_table_contains(before, key)))
                    g_hash_table_add(sets->pdata[part], (char *)key);
            }
            seen[part] = true;
        }
    }
    return sets;
}

RaRun *ra_merge(const RaPart *parts, guint count, GError **error)
{
    g_autoptr(RaRun) run = ra_run_new();
    g_autoptr(GPtrArray) tests = group_by_test(parts, count);
    g_autoptr(GHashTable) compared =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    const Merger merger = {run, parts, compared};
    for (guint i = 0; i < tests->len; i++)
        if (!merge_test(&merger, tests->pdata[i], error))
            return NULL;
    g_autoptr(GPtrArray) told_apart = keys_in_names(run, tests, parts, count);
    ra_merge_context(run, parts, count, (GHashTable **)told_apart->pdata);
    return ra_run_finish(run, error) ? g_steal_pointer(&run) : NULL;
}
