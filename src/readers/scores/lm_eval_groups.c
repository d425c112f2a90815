#include "readers/scores/lm_eval_groups.h"

#include "readers/common/lookup.h"

#include <string.h>

/* Real groups are three or four deep. The limit keeps a damaged file from taking long. */
enum { MAX_DEPTH = 32 };

struct RaTaskGroups {
    GHashTable *parents; /* a member's name to its group's name, which the table owns */
    GHashTable *names;   /* the set of the groups that the file lists */
};

const char *ra_task_groups_parent(const RaTaskGroups *groups, const char *name)
{
    return g_hash_table_lookup(groups->parents, name);
}

static void add_member(RaTaskGroups *groups, const char *group, const char *member)
{
    const char *above = group;
    for (guint depth = 0; above && depth < MAX_DEPTH; depth++) {
        if (g_str_equal(above, member))
            return; /* a cycle */
        above = ra_task_groups_parent(groups, above);
    }
    if (!ra_task_groups_parent(groups, member))
        g_hash_table_insert(groups->parents, (char *)member, g_strdup(group));
}

static void read_subtasks(RaTaskGroups *groups, const cJSON *subtasks)
{
    g_autoptr(GPtrArray) sorted = ra_json_sorted_members(subtasks);
    for (guint i = 0; i < sorted->len; i++) {
        const cJSON *group = sorted->pdata[i];
        for (const cJSON *member = group->child; member; member = member->next) {
            if (!cJSON_IsString(member) || g_str_equal(member->valuestring, group->string))
                continue;
            g_hash_table_add(groups->names, group->string);
            add_member(groups, group->string, member->valuestring);
        }
    }
}

/* A task's "group" is a name or a list of names. Only those that were run count. */
static const char *configured_group(const RaTaskGroups *groups, const cJSON *config)
{
    const cJSON *stated = ra_json_get(config, "group");
    bool is_list = cJSON_IsArray(stated);
    for (const cJSON *name = is_list ? stated->child : stated; name;
         name = is_list ? name->next : NULL)
        if (cJSON_IsString(name) && g_hash_table_contains(groups->names, name->valuestring))
            return name->valuestring;
    return NULL;
}

/* The alias of a group's member starts with a dash, and its name with the group's name. */
static const char *group_in_name(const RaTaskGroups *groups, const cJSON *task)
{
    const char *alias = ra_json_get_string(task, "alias");
    if (alias && alias[strspn(alias, " ")] != '-')
        return NULL;
    g_autofree char *start = g_strndup(task->string, MIN(strlen(task->string), RA_MAX_NAME_BYTES));
    for (char *end; (end = strrchr(start, '_'));) {
        *end = '\0';
        if (g_hash_table_contains(groups->names, start))
            return g_hash_table_lookup(groups->names, start);
    }
    return NULL;
}

/* Early releases of 0.4 list the groups, but not their members. */
static void find_members(RaTaskGroups *groups, const cJSON *document)
{
    for (const cJSON *group = ra_json_get(document, "groups")->child; group; group = group->next)
        g_hash_table_add(groups->names, group->string);
    g_autoptr(GHashTable) configs = ra_lookup_index(ra_json_get(document, "configs"));
    for (const cJSON *task = ra_json_get(document, "results")->child; task; task = task->next) {
        const char *group = configured_group(groups, g_hash_table_lookup(configs, task->string));
        group = group ? group : group_in_name(groups, task);
        if (group)
            add_member(groups, group, task->string);
    }
}

/* Version 0.3 has no groups, and names the tasks of a suite SUITE-SUBJECT. */
static void group_by_prefix(RaTaskGroups *groups, const cJSON *results)
{
    g_autoptr(GHashTable) first_tasks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tasks = ra_lookup_index(results);
    for (const cJSON *task = results->child; task; task = task->next) {
        g_autofree char *prefix = g_strndup(task->string, strcspn(task->string, "-"));
        /* A task that is named like the prefix is not known to be the others' total. */
        if (!*prefix || g_hash_table_contains(tasks, prefix))
            continue;
        const char *first = g_hash_table_lookup(first_tasks, prefix);
        if (first) {
            add_member(groups, prefix, first);
            add_member(groups, prefix, task->string);
        } else {
            g_hash_table_insert(first_tasks, g_steal_pointer(&prefix), task->string);
        }
    }
}

RaTaskGroups *ra_task_groups_read(const cJSON *document)
{
    RaTaskGroups *groups = g_new(RaTaskGroups, 1);
    *groups = (RaTaskGroups){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                             g_hash_table_new(g_str_hash, g_str_equal)};
    const cJSON *subtasks = ra_json_get(document, "group_subtasks");
    if (cJSON_IsObject(subtasks))
        read_subtasks(groups, subtasks);
    else if (cJSON_IsObject(ra_json_get(document, "groups")))
        find_members(groups, document);
    else
        group_by_prefix(groups, ra_json_get(document, "results"));
    return groups;
}

void ra_task_groups_free(RaTaskGroups *groups)
{
    g_hash_table_unref(groups->parents);
    g_hash_table_unref(groups->names);
    g_free(groups);
}

static void place_task(const RaTaskGroups *groups, RaRun *run, RaQuantity *task)
{
    const char *group = ra_task_groups_parent(groups, task->key.path[0]);
    const char *suite = group;
    RaQuantity *totals[MAX_DEPTH];
    guint count = 0;
    for (guint depth = 0; group && depth < MAX_DEPTH; depth++) {
        g_autofree char *name = ra_key_name(
            &(RaKey){.path = (const char *[]){group, ra_key_metric(&task->key), NULL}}, NULL);
        totals[count] = ra_run_find(run, NULL, name);
        if (totals[count]) {
            suite = group;
            count++;
        }
        group = ra_task_groups_parent(groups, group);
    }
    task->suite = (RaSuitePlace){ra_run_intern(run, suite), RA_SUITE_TASK};
    for (guint i = 0; i < count; i++)
        totals[i]->suite =
            (RaSuitePlace){task->suite.name, i + 1 < count ? RA_SUITE_SUBTOTAL : RA_SUITE_TOTAL};
}

/* A group's score gets its place from its tasks. Without any, it is judged alone. */
void ra_task_groups_set_suites(const RaTaskGroups *groups, RaRun *run)
{
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        if (!g_hash_table_contains(groups->names, quantity->key.path[0]))
            place_task(groups, run, quantity);
    }
}
