#include "judge/methods/scores/worst_task.h"

#include <math.h>

/* Each p takes a pass over all tasks. With more tasks than this, neighbours in rank share a p. */
enum { MAX_PASSES = 256 };

static double distance_in_sds(const RaRankedTask *task)
{
    return task->usual_sd > 0 ? fabs(task->change->sum) / task->usual_sd : 0;
}

static int furthest_first(const void *left, const void *right)
{
    double a = distance_in_sds(*(RaRankedTask *const *)left);
    double b = distance_in_sds(*(RaRankedTask *const *)right);
    return (a < b) - (a > b);
}

static double chance_of_any(const GPtrArray *tasks, double sds)
{
    double p = sds > 0 ? 0 : 1;
    for (guint i = 0; i < tasks->len && p < 1; i++) {
        RaRankedTask *task = tasks->pdata[i];
        if (task->usual_sd > 0)
            p += ra_score_change_tail(task->change, sds * task->usual_sd);
    }
    return fmin(p, 1);
}

void ra_test_worst_task(GPtrArray *tasks)
{
    g_ptr_array_sort(tasks, furthest_first);
    double p = 0;
    for (guint first = 0, end = 0; first < tasks->len; first = end) {
        guint group_size = first < MAX_PASSES / 2 ? 1 : 1 + tasks->len / (MAX_PASSES / 2);
        end = MIN(first + group_size, tasks->len);
        if (p < 1)
            p = chance_of_any(tasks, distance_in_sds(tasks->pdata[end - 1]));
        for (guint i = first; i < end; i++)
            ((RaRankedTask *)tasks->pdata[i])->p = p;
    }
}
