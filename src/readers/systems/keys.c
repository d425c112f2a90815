#include "readers/systems/keys.h"

#include "formats/merge/quantity.h"
#include "readers/systems/names/spelling.h"
#include "record/editing/copy.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

/* A depth is an index into the quantities' paths, or one of these. */
enum { NO_DEPTH = -2, IN_ARM = -1, MAX_DEPTH = 4 };

static const char *key_at(const RaQuantity *quantity, int depth)
{
    if (depth == IN_ARM)
        return quantity->key.arm;
    return (guint)depth < g_strv_length((char **)quantity->key.path) ? quantity->key.path[depth]
                                                                     : NULL;
}

/* A new path without the key at `depth`. It borrows the strings. */
static const char **path_without(const RaQuantity *quantity, int depth)
{
    GPtrArray *path = g_ptr_array_new();
    for (int i = 0; quantity->key.path[i]; i++)
        if (i != depth)
            g_ptr_array_add(path, (char *)quantity->key.path[i]);
    if (path->len == 0)
        g_ptr_array_add(path, (char *)"value");
    g_ptr_array_add(path, NULL);
    return (const char **)g_ptr_array_free(path, FALSE);
}

static bool says_system(const RaQuantity *quantity, int depth)
{
    const char *key = key_at(quantity, depth);
    return depth == IN_ARM || ra_spelling_is_quantisation(key) ||
           ra_name_in(key, RA_NAMES_REFERENCE_SYSTEM) ||
           (depth > 0 && ra_name_in(quantity->key.path[depth - 1], RA_NAMES_SYSTEMS_OBJECT));
}

/* Whether two keys at this depth have a quantity of the same name below them. */
static bool has_systems_at(const RaRun *run, int depth, bool must_be_clear)
{
    g_autoptr(GHashTable) first_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_shared = false;
    bool is_clear = false;
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        const char *key = key_at(quantity, depth);
        if (!key || (depth != IN_ARM && !quantity->key.path[depth + 1] && ra_infer_kind(key)))
            continue;
        g_autofree const char **path = path_without(quantity, depth);
        char *name = g_strjoinv("\n", (char **)path);
        const char *other = g_hash_table_lookup(first_keys, name);
        is_shared |= other && !g_str_equal(other, key);
        is_clear |= says_system(quantity, depth);
        g_hash_table_insert(first_keys, name, (char *)key);
    }
    return is_shared && (is_clear || !must_be_clear);
}

static int find_depth(const RaRun *run, bool must_be_clear)
{
    for (int depth = IN_ARM; depth < MAX_DEPTH; depth++)
        if (has_systems_at(run, depth, must_be_clear))
            return depth;
    return NO_DEPTH;
}

bool ra_keys_may_name_systems(const RaPart *part, bool must_be_clear)
{
    return find_depth(part->run, must_be_clear) != NO_DEPTH;
}

static bool move_quantity(RaRun *run, RaQuantity *quantity, int depth, GError **error)
{
    const char *system = quantity->origin ? NULL : key_at(quantity, depth);
    if (!system)
        return ra_merge_move(run, quantity, &quantity->key, error);
    const RaRow *old = quantity->key.row;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    g_array_append_vals(fields, &(RaField){RA_BY_KEY, system, false}, 1);
    if (old)
        g_array_append_vals(fields, old->fields, old->field_count);
    const RaRow row = {old ? old->table : "", (RaField *)(void *)fields->data, fields->len, 0};
    g_autofree const char **path = path_without(quantity, depth);
    return ra_merge_move(run, quantity,
                         &(RaKey){path, &row, depth == IN_ARM ? NULL : quantity->key.arm}, error);
}

bool ra_keys_make_field(RaPart *part, GError **error)
{
    int depth = find_depth(part->run, true);
    depth = depth != NO_DEPTH ? depth : find_depth(part->run, false);
    g_autoptr(RaRun) from = part->run;
    RaRun *run = part->run = ra_run_new_like(from);
    ra_run_copy_context(run, from);
    ra_run_share_strings(run, from);
    ra_findings_move(run->notes, from->notes);
    for (guint i = 0; i < from->quantities->len; i++)
        if (!move_quantity(run, from->quantities->pdata[i], depth, error))
            return ra_fail_at(error, "%s", part->name);
    return ra_run_finish(run, error);
}
