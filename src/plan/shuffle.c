#include "plan/shuffle.h"

enum { BY_BLOCK, BY_ARM, BY_RUN, LEVEL_COUNT };

/* Tasks in the same block share keys[BY_BLOCK], and tasks of the same arm share keys[BY_ARM]. */
typedef struct {
    double keys[LEVEL_COUNT];
    RaTask *task;
} SortEntry;

static int compare_entries(const void *left, const void *right)
{
    const double *a = ((const SortEntry *)left)->keys;
    const double *b = ((const SortEntry *)right)->keys;
    int level = BY_BLOCK;
    while (level < BY_RUN && a[level] == b[level])
        level++;
    return (a[level] > b[level]) - (a[level] < b[level]);
}

/* The outermost level at which `task` differs from the task before it. */
static int first_new_level(const RaTask *previous, const RaTask *task)
{
    if (!previous || previous->block != task->block)
        return BY_BLOCK;
    return task->run_index == 0 ? BY_ARM : BY_RUN;
}

GPtrArray *ra_tasks_shuffle(const GPtrArray *tasks, guint seed, guint round_id)
{
    g_autoptr(GRand) random = g_rand_new_with_seed_array((const guint32[]){seed, round_id}, 2);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(SortEntry));
    SortEntry entry = {0};
    for (guint i = 0; i < tasks->len; i++) {
        for (int level = first_new_level(entry.task, tasks->pdata[i]); level < LEVEL_COUNT; level++)
            entry.keys[level] = g_rand_double(random);
        entry.task = tasks->pdata[i];
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    GPtrArray *order = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(order, g_array_index(entries, SortEntry, i).task);
    return order;
}
