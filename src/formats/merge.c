#include "formats/merge.h"

#include "base/digest.h"
#include "base/text.h"
#include "formats/merge_context.h"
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
            GArray *test = g_hash_table_lookup(by_name, quantity->test);
            if (!test) {
                test = g_array_new(FALSE, FALSE, sizeof(Occurrence));
                g_hash_table_insert(by_name, (char *)quantity->test, test);
                g_ptr_array_add(tests, test);
            }
            Occurrence occurrence = {part, quantity, quantity, NULL};
            g_array_append_val(test, occurrence);
        }
    }
    return tests;
}

/* lm-eval writes a score in one file and the items behind it in another: one measurement. */
static void fold_items(GArray *test)
{
    Occurrence *pair = (Occurrence *)(void *)test->data;
    if (test->len != 2 || g_str_equal(pair[0].part->format, pair[1].part->format) ||
        !pair[0].quantity->items == !pair[1].quantity->items ||
        !(fabs(pair[0].quantity->value - pair[1].quantity->value) <= 1e-9))
        return;
    guint with_items = pair[1].quantity->items != NULL;
    pair[!with_items].itemised = pair[with_items].quantity;
    g_array_remove_index(test, with_items);
}

/* Adds the keys of `part` that `other` lacks, or has with another value. */
static void add_differences(GHashTable *keys, const RaPart *part, const RaPart *other)
{
    for (GTreeNode *node = g_tree_node_first(part->run->context); node;
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        const RaField *counterpart = ra_run_field(other->run, field->key);
        if ((!counterpart || !g_str_equal(field->value, counterpart->value)) &&
            ra_context_role(field->key) != RA_ROLE_INCIDENTAL)
            g_hash_table_add(keys, (char *)field->key);
    }
}

/* The context keys in which files of one format differ, among those that measure `test`. */
static GHashTable *differing_keys(const GArray *test, guint *format_count)
{
    GHashTable *keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) latest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < test->len; i++) {
        const RaPart *part = g_array_index(test, Occurrence, i).part;
        const RaPart *previous = g_hash_table_lookup(latest, part->format);
        if (previous && previous != part) {
            add_differences(keys, part, previous);
            add_differences(keys, previous, part);
        }
        g_hash_table_insert(latest, (char *)part->format, (RaPart *)part);
    }
    *format_count = g_hash_table_size(latest);
    return keys;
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

static const RaRow *merged_row(RaRun *run, const Occurrence *occurrence, GHashTable *keys,
                               bool formats_differ, const char *file)
{
    const RaRow *own = occurrence->quantity->row;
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
    GTree *context = occurrence->part->run->context;
    for (GTreeNode *node = g_hash_table_size(keys) ? g_tree_node_first(context) : NULL; node;
         node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        if (!g_hash_table_contains(keys, field->key) || g_hash_table_contains(taken, field->key))
            continue;
        RaField short_field = fit_for_name(run, *field);
        g_array_append_val(fields, short_field);
    }
    /* A field shows in names only where it varies within a table, so rivals must share one. */
    const char *table = formats_differ ? occurrence->quantity->test : own ? own->table : "";
    return fields->len ? ra_run_row(run, table, (RaField *)(void *)fields->data, fields->len)
                       : NULL;
}

/* A log of perplexity does not say which model it is of, so ppl-f16.log and ppl-q4.log would pass
 * for repeats. Files that would share a row are kept apart by their series, where they have one. */
static void assign_rows(RaRun *run, GArray *test)
{
    guint format_count = 0;
    g_autoptr(GHashTable) keys = differing_keys(test, &format_count);
    g_autoptr(GHashTable) series = g_hash_table_new(NULL, NULL); /* by row */
    g_autoptr(GHashTable) contested = g_hash_table_new(NULL, NULL);
    Occurrence *first = (Occurrence *)(void *)test->data;
    for (Occurrence *each = first; each < first + test->len; each++) {
        each->row = merged_row(run, each, keys, format_count > 1, NULL);
        const char *other = g_hash_table_lookup(series, each->row);
        if (other && !g_str_equal(other, each->part->series))
            g_hash_table_add(contested, (RaRow *)each->row);
        g_hash_table_insert(series, (RaRow *)each->row, each->part->series);
    }
    for (Occurrence *each = first; each < first + test->len; each++)
        if (g_hash_table_contains(contested, each->row) && *each->part->series)
            each->row = merged_row(run, each, keys, format_count > 1, each->part->series);
}

static void add_launch(RaQuantity *merged, guint round, const RaLaunch *launch)
{
    if (launch->samples)
        ra_quantity_add_launch(merged, round, launch->samples, launch->within.count);
    else
        ra_quantity_add_launch(merged, round, &launch->value, 1)->within = launch->within;
}

/* The first occurrence is copied as it is. */
static void copy_first(RaRun *run, RaQuantity *merged, const Occurrence *occurrence)
{
    const RaQuantity *from = occurrence->quantity;
    merged->meaning = from->meaning;
    merged->meaning.unit = ra_run_keep(run, from->meaning.unit);
    merged->recorded = from->recorded;
    merged->value = from->value;
    merged->within = from->within;
    merged->stderr_ = from->stderr_;
    merged->passed = occurrence->itemised->passed;
    merged->total = occurrence->itemised->total;
    for (guint i = 0; i < ra_quantity_launch_count(from); i++)
        add_launch(merged, ra_quantity_launch(from, i)->round, ra_quantity_launch(from, i));
    const GArray *items = occurrence->itemised->items;
    for (guint i = 0; items && i < items->len; i++) {
        RaItem item = g_array_index(items, RaItem, i);
        ra_quantity_add_item(merged, (RaItem){ra_run_keep(run, item.id), item.outcome});
    }
}

static bool same_items(const GArray *left, const GArray *right)
{
    if (!left || !right || left->len != right->len)
        return false;
    for (guint i = 0; i < left->len; i++) {
        RaItem a = g_array_index(left, RaItem, i);
        RaItem b = g_array_index(right, RaItem, i);
        if (a.outcome != b.outcome || !g_str_equal(a.id, b.id))
            return false;
    }
    return true;
}

/* Adds the launches of `from` after those of `merged`, or its value if it has none. */
static void append_launches(RaQuantity *merged, const RaQuantity *from)
{
    guint earlier = ra_quantity_launch_count(merged);
    guint next = earlier ? ra_quantity_launch(merged, earlier - 1)->round + 1 : 0;
    guint count = ra_quantity_launch_count(from);
    for (guint i = 0; i < count; i++)
        add_launch(merged, next++, ra_quantity_launch(from, i));
    if (count == 0 || !isfinite(from->value))
        add_launch(merged, next, &(RaLaunch){.value = from->value, .within = from->within});
}

static bool add_repeat(RaQuantity *merged, const RaQuantity *from, GError **error)
{
    if (merged->meaning.unit && from->meaning.unit &&
        !g_str_equal(merged->meaning.unit, from->meaning.unit))
        return ra_fail(error, "%s is given in %s here, and in %s in another file", merged->test,
                       from->meaning.unit, merged->meaning.unit);
    if (merged->recorded && (!merged->launches || !isfinite(merged->value)))
        append_launches(merged, &(RaQuantity){.value = merged->value, .within = merged->within});
    guint earlier = ra_quantity_launch_count(merged);
    append_launches(merged, from);
    merged->recorded = false;
    merged->within = (RaWithin){.sd = NAN};

    double share = 1 - (double)earlier / ra_quantity_launch_count(merged);
    merged->passed += share * (from->passed - merged->passed);
    if (merged->total != from->total)
        merged->passed = merged->total = NAN;
    if (!same_items(merged->items, from->items))
        g_clear_pointer(&merged->items, g_array_unref);
    return true;
}

static bool merge_test(RaRun *run, GArray *test, GError **error)
{
    fold_items(test);
    assign_rows(run, test);
    for (guint i = 0; i < test->len; i++) {
        const Occurrence *occurrence = &g_array_index(test, Occurrence, i);
        const RaQuantity *from = occurrence->quantity;
        RaQuantity *merged = ra_run_find(run, occurrence->row, from->test);
        if (merged && !add_repeat(merged, from, error))
            return ra_fail_at(error, "%s", occurrence->part->name);
        if (merged)
            continue;
        merged = ra_run_quantity(run, occurrence->row, from->path, error);
        if (!merged)
            return false;
        copy_first(run, merged, occurrence);
    }
    return true;
}

/* For each part, the keys that the names of all its quantities show. */
static GPtrArray *keys_in_names(const RaRun *run, const GPtrArray *tests, const RaPart *parts,
                                guint count)
{
    g_autoptr(RaNaming) naming = ra_naming_new(&run, 1);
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
    for (guint i = 0; i < tests->len; i++)
        if (!merge_test(run, tests->pdata[i], error))
            return NULL;
    g_autoptr(GPtrArray) told_apart = keys_in_names(run, tests, parts, count);
    ra_merge_context(run, parts, count, (GHashTable **)told_apart->pdata);
    return ra_run_finish(run, error) ? g_steal_pointer(&run) : NULL;
}
