#include "formats/items/restated.h"

#include "base/number.h"
#include "record/names/infer_kind.h"

#include <math.h>

/* Each pair of a summary and a score is compared, and no real file has this many. */
enum { MAX_QUANTITIES = 2000 };

/* 1 if the summary is the mean after rounding, 100 if it is that as a percentage, and otherwise 0.
 */
static double scale_of(const RaQuantity *summary, double mean)
{
    static const double scales[] = {1, 100};
    const double coarsest_resolution = 0.01;
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        double step = fmin(ra_number_resolution(summary->value), coarsest_resolution * scales[i]);
        double expected = mean * scales[i];
        if (fabs(summary->value - expected) <= step / 2 + RA_FLOAT_ROUNDING * fabs(expected))
            return scales[i];
    }
    return 0;
}

static void copy_items(RaRun *run, RaQuantity *summary, const RaQuantity *score, double scale,
                       bool is_one_of_several)
{
    const char *task = is_one_of_several ? score->base_name : NULL;
    for (guint i = 0; i < score->items->len; i++) {
        RaItem item = g_array_index(score->items, RaItem, i);
        g_autofree char *id = task ? g_strconcat(task, "/", item.id, NULL) : NULL;
        g_autofree char *cluster =
            task && item.cluster ? g_strconcat(task, "/", item.cluster, NULL) : NULL;
        item.id = id ? ra_run_intern(run, id) : item.id;
        item.cluster = cluster ? ra_run_intern(run, cluster) : item.cluster;
        item.outcome *= scale;
        ra_quantity_add_item(summary, item);
    }
    if (score->info.expected)
        summary->info.expected = score->info.expected;
    if (isnan(summary->total))
        summary->total = score->total;
}

static bool attach_all_tasks(RaRun *run, RaQuantity *summary, const GPtrArray *tasks)
{
    double sum = 0;
    double count = 0;
    for (guint i = 0; i < tasks->len; i++) {
        const RaQuantity *task = tasks->pdata[i];
        sum += task->value * task->total;
        count += task->total;
    }
    double scale = scale_of(summary, sum / count);
    if (scale == 0 || fabs(summary->total - count) > 0)
        return false;
    summary->total = count;
    for (guint i = 0; i < tasks->len; i++)
        copy_items(run, summary, tasks->pdata[i], scale, tasks->len > 1);
    return true;
}

static bool names_task_of(const RaQuantity *summary, const RaQuantity *score)
{
    guint depth = g_strv_length((char **)score->key.path);
    return depth > 1 && g_strv_contains(summary->key.path, score->key.path[depth - 2]);
}

static bool attach_one_task(RaRun *run, RaQuantity *summary, const GPtrArray *metrics)
{
    for (guint i = 0; i < metrics->len; i++) {
        const GPtrArray *tasks = metrics->pdata[i];
        for (guint j = 0; j < tasks->len; j++) {
            const RaQuantity *task = tasks->pdata[j];
            double scale = names_task_of(summary, task) ? scale_of(summary, task->value) : 0;
            if (scale > 0 && !(fabs(summary->total - task->total) > 0)) {
                copy_items(run, summary, task, scale, false);
                return true;
            }
        }
    }
    return false;
}

static bool attach_whole_metric(RaRun *run, RaQuantity *summary, const GPtrArray *metrics)
{
    for (guint i = 0; i < metrics->len; i++)
        if (attach_all_tasks(run, summary, metrics->pdata[i]))
            return true;
    return false;
}

/* A new array with an array of the scores that have items, for each metric. */
static GPtrArray *scores_by_metric(const RaRun *run)
{
    GPtrArray *metrics = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *score = run->quantities->pdata[i];
        char *metric = (char *)ra_key_metric(&score->key);
        if (!score->items)
            continue;
        if (!g_hash_table_contains(by_name, metric)) {
            g_ptr_array_add(metrics, g_ptr_array_new());
            g_hash_table_insert(by_name, metric, metrics->pdata[metrics->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_name, metric), score);
    }
    return metrics;
}

void ra_items_attach_to_restated(RaRun *run)
{
    if (run->quantities->len > MAX_QUANTITIES)
        return;
    g_autoptr(GPtrArray) metrics = scores_by_metric(run);
    /* A few summaries for each score are usual. More copies would only use up memory. */
    guint copies_left = 4 * metrics->len;
    for (guint i = 0; i < run->quantities->len && copies_left > 0; i++) {
        RaQuantity *summary = run->quantities->pdata[i];
        if (summary->items || summary->launches || !isfinite(summary->value) ||
            ra_infer_info(summary->key.path, summary->info).kind != RA_KIND_SCORE)
            continue;
        if (!attach_one_task(run, summary, metrics))
            copies_left -= attach_whole_metric(run, summary, metrics);
    }
}
