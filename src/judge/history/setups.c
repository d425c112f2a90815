#include "judge/history/setups.h"

#include "base/text.h"
#include "judge/checks/checks.h"

/* A field that changes this many times for each of its values does not change for good: the runs
 * take turns, as the jobs of a matrix over models do. */
enum { CHANGES_PER_VALUE = 3 };

/* For a model it is enough that the runs go back to an earlier one this often. */
enum { MODEL_RETURNS = 2 };

typedef struct {
    RaFieldUse use;
    RaRole role;
    GHashTable *values; /* for RA_FIELD_MAY_CHANGE: the set of them */
    const char *previous;
    guint changes;
} FieldHistory;

static void free_field_history(void *pointer)
{
    g_clear_pointer(&((FieldHistory *)pointer)->values, g_hash_table_unref);
    g_free(pointer);
}

static void follow_field(GHashTable *fields, const RaField *field, const RaNaming *naming,
                         const RaPolicy *policy)
{
    FieldHistory *history = g_hash_table_lookup(fields, field->key);
    if (!history) {
        history = g_new0(FieldHistory, 1);
        history->role = ra_context_role(field->key);
        /* A field that is part of quantity names identifies table rows, and is not context. */
        if (!ra_naming_shows(naming, NULL, field->key))
            history->use = ra_field_use(policy, field->key);
        if (history->use == RA_FIELD_MAY_CHANGE)
            history->values = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(fields, (char *)field->key, history);
    }
    if (!history->values)
        return;
    g_hash_table_add(history->values, (char *)field->value);
    history->changes += history->previous && !g_str_equal(history->previous, field->value);
    history->previous = field->value;
}

/* Each context key to its FieldHistory. */
static GHashTable *follow_fields(const GPtrArray *runs, const RaNaming *naming,
                                 const RaPolicy *policy)
{
    GHashTable *fields = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_field_history);
    for (guint i = 0; i < runs->len; i++) {
        GTree *context = ((const RaTimelineRun *)runs->pdata[i])->run->context;
        for (GTreeNode *node = g_tree_node_first(context); node; node = g_tree_node_next(node))
            follow_field(fields, g_tree_node_value(node), naming, policy);
    }
    return fields;
}

static bool defines_setup(const FieldHistory *history)
{
    guint values = history->values ? g_hash_table_size(history->values) : 0;
    if (values == 0)
        return history->use == RA_FIELD_MUST_MATCH;
    guint returns = history->changes - (values - 1);
    return history->role == RA_ROLE_MODEL ? returns >= MODEL_RETURNS
                                          : history->changes >= CHANGES_PER_VALUE * values;
}

static void free_setup(void *pointer)
{
    RaSetup *setup = pointer;
    g_ptr_array_unref(setup->fields);
    g_ptr_array_unref(setup->runs);
    g_free(setup);
}

/* The runs that have exactly the same defining fields. */
typedef struct Group Group;
struct Group {
    GPtrArray *fields;
    GHashTable *names; /* of their quantities */
    Group *joined;     /* the group that it is a part of, or NULL */
    RaSetup *setup;
};

static void free_group(void *pointer)
{
    Group *group = pointer;
    g_ptr_array_unref(group->fields);
    g_hash_table_unref(group->names);
    g_free(group);
}

static Group *find_group(const RaTimelineRun *run, GHashTable *histories, GHashTable *by_fields,
                         GPtrArray *groups)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GString) signature = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(run->run->context); node;
         node = g_tree_node_next(node)) {
        RaField *field = g_tree_node_value(node);
        if (!defines_setup(g_hash_table_lookup(histories, field->key)))
            continue;
        g_ptr_array_add(fields, field);
        g_string_append_printf(signature, "%s\x1f%s\x1e", field->key, field->value);
    }
    Group *group = g_hash_table_lookup(by_fields, signature->str);
    if (!group) {
        group = g_new0(Group, 1);
        group->fields = g_steal_pointer(&fields);
        group->names = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(by_fields, g_strdup(signature->str), group);
        g_ptr_array_add(groups, group);
    }
    for (guint i = 0; i < run->run->quantities->len; i++)
        g_hash_table_add(group->names, (char *)run->names[i]);
    return group;
}

/* One file says machine.gpu where another says settings.gpu. */
static gboolean is_same_field(const void *left, const void *right)
{
    return g_str_equal(left, right) ||
           (g_str_equal(ra_context_short_key(left), ra_context_short_key(right)) &&
            ra_context_role(left) == ra_context_role(right));
}

static const char *find_value(const GPtrArray *fields, const char *key)
{
    for (guint i = 0; i < fields->len; i++)
        if (is_same_field(((const RaField *)fields->pdata[i])->key, key))
            return ((const RaField *)fields->pdata[i])->value;
    return NULL;
}

const char *ra_setup_value(const RaSetup *setup, const char *key)
{
    return find_value(setup->fields, key);
}

/* A field that only one of the two records is no difference. */
static bool fits(const Group *group, const Group *other)
{
    for (guint i = 0; i < group->fields->len; i++) {
        const RaField *field = group->fields->pdata[i];
        const char *value = find_value(other->fields, field->key);
        if (value && !ra_context_values_agree(value, field->value))
            return false;
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, group->names);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, &name, NULL);)
        if (g_hash_table_contains(other->names, name))
            return true;
    return g_hash_table_size(group->names) == 0;
}

static void join(Group *group, Group *other)
{
    group->joined = other;
    for (guint i = 0; i < group->fields->len; i++)
        if (!find_value(other->fields, ((const RaField *)group->fields->pdata[i])->key))
            g_ptr_array_add(other->fields, group->fields->pdata[i]);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, group->names);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, &name, NULL);)
        g_hash_table_add(other->names, name);
}

static int most_fields_first(const void *left, const void *right)
{
    return (int)(*(Group *const *)right)->fields->len - (int)(*(Group *const *)left)->fields->len;
}

/* A group that would fit two setups stays apart, because a wrong guess would mix their values. */
static void join_groups(GPtrArray *groups)
{
    g_ptr_array_sort(groups, most_fields_first);
    for (guint i = 1; i < groups->len; i++) {
        Group *found = NULL;
        guint count = 0;
        for (guint j = 0; j < i && count < 2; j++) {
            Group *other = groups->pdata[j];
            if (!other->joined && fits(groups->pdata[i], other)) {
                found = other;
                count++;
            }
        }
        if (count == 1)
            join(groups->pdata[i], found);
    }
}

static void add_to_setup(GPtrArray *setups, RaTimelineRun *run, Group *group)
{
    if (!group->setup) {
        group->setup = g_new(RaSetup, 1);
        *group->setup = (RaSetup){g_ptr_array_ref(group->fields), g_ptr_array_new(), setups->len};
        g_ptr_array_add(setups, group->setup);
    }
    run->setup = group->setup;
    run->position = group->setup->runs->len;
    g_ptr_array_add(group->setup->runs, run);
}

/* Setups with no field in conflict have different quantities. The fields that only some have then
 * tell them apart. */
static void find_differing_keys(const GPtrArray *setups, GHashTable *histories, bool counts_absence,
                                GPtrArray *keys)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, histories);
    for (void *key = NULL, *history = NULL; g_hash_table_iter_next(&iterator, &key, &history);) {
        const char *first = NULL;
        bool differs = false;
        for (guint i = 0; defines_setup(history) && i < setups->len && !differs; i++) {
            const char *value = ra_setup_value(setups->pdata[i], key);
            differs = value ? first && !ra_context_values_agree(first, value) : counts_absence;
            first = first ? first : value;
        }
        if (differs)
            g_ptr_array_add(keys, key);
    }
    g_ptr_array_sort(keys, ra_text_compare);
    for (guint i = keys->len, first_index = 0; i-- > 0;)
        if (g_ptr_array_find_with_equal_func(keys, keys->pdata[i], is_same_field, &first_index) &&
            first_index < i)
            g_ptr_array_remove_index(keys, i);
}

static bool may_split_further(GHashTable *histories)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, histories);
    for (void *pointer = NULL; g_hash_table_iter_next(&iterator, NULL, &pointer);) {
        const FieldHistory *history = pointer;
        if (history->changes > 0 && history->role != RA_ROLE_SOFTWARE && !defines_setup(history))
            return true;
    }
    return false;
}

RaSetups ra_find_setups(const GPtrArray *runs, const RaNaming *naming, const RaPolicy *policy)
{
    GPtrArray *differing_keys = g_ptr_array_new();
    GPtrArray *setups = g_ptr_array_new_with_free_func(free_setup);
    g_autoptr(GHashTable) histories = follow_fields(runs, naming, policy);
    g_autoptr(GHashTable) by_fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GPtrArray) group_of_run = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(group_of_run, find_group(runs->pdata[i], histories, by_fields, groups));
    join_groups(groups);
    for (guint i = 0; i < runs->len; i++) {
        Group *group = group_of_run->pdata[i];
        add_to_setup(setups, runs->pdata[i], group->joined ? group->joined : group);
    }
    find_differing_keys(setups, histories, false, differing_keys);
    if (differing_keys->len == 0)
        find_differing_keys(setups, histories, true, differing_keys);
    return (RaSetups){setups, differing_keys, may_split_further(histories)};
}
