#include "judge/history/timeline.h"

#include "base/text.h"
#include "base/units.h"
#include "record/names/infer_kind.h"
#include "store/marks.h"

#include <math.h>

/* What is only needed while a timeline is built. */
typedef struct {
    RaTimeline *timeline;
    GHashTable *marks;      /* a run's file name to a GPtrArray of its RaMark */
    GHashTable *in_head;    /* a name to the head's RaQuantity */
    GPtrArray *other_units; /* names */
} Builder;

static void clear_builder(Builder *builder)
{
    g_hash_table_unref(builder->marks);
    g_hash_table_unref(builder->in_head);
    g_ptr_array_unref(builder->other_units);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, clear_builder)

static void report_list(RaTimeline *timeline, RaFindingCode code, const char *argument,
                        const GPtrArray *list)
{
    if (list->len > 0)
        g_ptr_array_add(timeline->findings,
                        ra_finding_new(code, RA_ARGS(ra_arg_list(argument, list))));
}

static void index_marks(Builder *builder, const RaStore *store)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < store->runs->len; i++)
        g_hash_table_add(files, ra_store_run(store, i)->file);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; i < store->marks->len; i++) {
        RaMark *mark = store->marks->pdata[i];
        if (!g_hash_table_contains(builder->marks, mark->file))
            g_hash_table_insert(builder->marks, mark->file, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(builder->marks, mark->file), mark);
        if (!g_hash_table_contains(files, mark->file))
            g_ptr_array_add(absent, mark->file);
    }
    report_list(builder->timeline, RA_FINDING_HISTORY_MARK_UNUSED, "files", absent);
}

/* Whether one of a run's `marks`, which may be NULL, does this to the quantity `name`. With `name`
 * NULL, any quantity will do. */
static bool is_marked(const GPtrArray *marks, RaMarkAction action, const char *name)
{
    for (guint i = 0; marks && i < marks->len; i++) {
        const RaMark *mark = marks->pdata[i];
        if (mark->action == action && (!name || ra_mark_covers(mark, name)))
            return true;
    }
    return false;
}

static bool is_wholly_excluded(const GPtrArray *marks)
{
    for (guint i = 0; marks && i < marks->len; i++) {
        const RaMark *mark = marks->pdata[i];
        if (mark->action == RA_MARK_EXCLUDE && mark->only->len == 0)
            return true;
    }
    return false;
}

static const GPtrArray *marks_of(const Builder *builder, const RaTimelineRun *run)
{
    return run->stored ? g_hash_table_lookup(builder->marks, run->stored->file) : NULL;
}

static RaTimelineRun *add_run(RaTimeline *timeline, const RaRun *run, const RaStoredRun *stored)
{
    RaTimelineRun *added = g_new(RaTimelineRun, 1);
    *added = (RaTimelineRun){.run = run, .stored = stored};
    g_ptr_array_add(timeline->runs, added);
    ra_naming_add_rows(timeline->naming, run->rows);
    return added;
}

static void add_stored_runs(Builder *builder, const RaStore *store)
{
    g_autoptr(GPtrArray) excluded = g_ptr_array_new();
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    for (guint i = store->unread_count; i < store->runs->len; i++) {
        const RaStoredRun *stored = ra_store_run(store, i);
        const GPtrArray *marks = g_hash_table_lookup(builder->marks, stored->file);
        if (stored->run && is_marked(marks, RA_MARK_EXCLUDE, NULL))
            g_ptr_array_add(excluded, (char *)stored->run->id);
        if (!stored->run || is_wholly_excluded(marks))
            continue;
        if (ra_run_has_failed_status(stored->run))
            g_ptr_array_add(failed, (char *)stored->run->id);
        else
            add_run(builder->timeline, stored->run, stored);
    }
    report_list(builder->timeline, RA_FINDING_HISTORY_EXCLUDED, "runs", excluded);
    report_list(builder->timeline, RA_FINDING_HISTORY_FAILED_RUNS, "runs", failed);
}

static void name_quantities(Builder *builder, RaTimelineRun *run)
{
    const GPtrArray *quantities = run->run->quantities;
    run->names = g_new(const char *, quantities->len + 1);
    for (guint i = 0; i < quantities->len; i++) {
        RaQuantity *quantity = quantities->pdata[i];
        g_autofree char *full_name =
            quantity->key.row ? ra_key_name(&quantity->key, builder->timeline->naming) : NULL;
        run->names[i] = g_string_chunk_insert_const(builder->timeline->names,
                                                    full_name ? full_name : quantity->base_name);
        if (!run->stored)
            g_hash_table_insert(builder->in_head, (char *)run->names[i], quantity);
    }
}

static bool has_values_of_head(const Builder *builder, const RaTimelineRun *run)
{
    const GPtrArray *quantities = run->run->quantities;
    for (guint i = 0; i < quantities->len; i++) {
        const RaQuantity *in_head = g_hash_table_lookup(builder->in_head, run->names[i]);
        double value = ((const RaQuantity *)quantities->pdata[i])->value;
        if (!in_head || (in_head->value != value && !(isnan(value) && isnan(in_head->value))))
            return false;
    }
    return quantities->len > 0 && quantities->len == g_hash_table_size(builder->in_head);
}

/* A head that was stored before it was gated must not vouch for itself, unless it was accepted. If
 * several runs have its values, those are simply deterministic. */
static void leave_out_stored_head(Builder *builder)
{
    GPtrArray *runs = builder->timeline->runs;
    guint count = 0;
    guint found = 0;
    for (guint i = 0; i + 1 < runs->len; i++) {
        if (has_values_of_head(builder, runs->pdata[i])) {
            found = i;
            count++;
        }
    }
    const RaTimelineRun *run = runs->pdata[found];
    if (count != 1 || is_marked(marks_of(builder, run), RA_MARK_ACCEPT, NULL))
        return;
    g_ptr_array_add(
        builder->timeline->findings,
        ra_finding_new(RA_FINDING_HISTORY_HAS_HEAD, RA_ARGS(ra_arg_text("id", run->run->id))));
    g_ptr_array_remove_index(runs, found);
}

/* A negative time or accuracy marks a failure. */
static bool is_measurement(const RaQuantity *quantity)
{
    if (!ra_quantity_is_finite(quantity) || quantity->value >= 0 || quantity->origin)
        return ra_quantity_is_finite(quantity);
    RaQuantityInfo info = ra_infer_info(quantity->key.path, quantity->info);
    return info.kind == RA_KIND_DIVERGENCE || info.range == RA_RANGE_UNKNOWN ||
           info.range == RA_RANGE_SIGNED || info.range == RA_RANGE_CORRELATION;
}

static RaSeries *new_series(Builder *builder, const RaTimelineRun *run, guint index)
{
    const RaTimelineRun *head = builder->timeline->head;
    const RaQuantity *latest = run->run->quantities->pdata[index];
    const RaQuantity *in_head = head && head->setup == run->setup
                                    ? g_hash_table_lookup(builder->in_head, run->names[index])
                                    : NULL;
    bool takes_unit_of_head = in_head && in_head->info.unit &&
                              !isnan(ra_unit_factor(latest->info.unit, in_head->info.unit));
    RaSeries *series = g_new(RaSeries, 1);
    *series = (RaSeries){.name = run->names[index],
                         .setup = run->setup,
                         .latest = latest,
                         .unit = takes_unit_of_head ? in_head->info.unit : latest->info.unit,
                         .values = g_array_new(FALSE, FALSE, sizeof(RaSeriesValue)),
                         .is_in_head = in_head != NULL};
    g_ptr_array_add(builder->timeline->series, series);
    return series;
}

/* `by_name` has the series of the run's setup. */
static void add_values(Builder *builder, const RaTimelineRun *run, GHashTable *by_name)
{
    const GPtrArray *marks = marks_of(builder, run);
    for (guint i = 0; i < run->run->quantities->len; i++) {
        const RaQuantity *quantity = run->run->quantities->pdata[i];
        if (!is_measurement(quantity) || is_marked(marks, RA_MARK_EXCLUDE, run->names[i]))
            continue;
        RaSeries *series = g_hash_table_lookup(by_name, run->names[i]);
        double factor = ra_unit_factor(quantity->info.unit, series ? series->unit : NULL);
        if (!series) {
            series = new_series(builder, run, i);
            g_hash_table_insert(by_name, (char *)series->name, series);
            factor = ra_unit_factor(quantity->info.unit, series->unit);
        }
        RaSeriesValue value = {run, CLAMP(quantity->value * factor, -G_MAXDOUBLE, G_MAXDOUBLE), 0};
        if (!isnan(factor))
            g_array_append_val(series->values, value);
        else if (!g_ptr_array_find(builder->other_units, series->name, NULL))
            g_ptr_array_add(builder->other_units, (char *)series->name);
    }
}

/* So far each series has its values from this run on, with the earliest last. */
static void apply_acceptance(const GPtrArray *marks, GHashTable *by_name)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, by_name);
    for (void *pointer = NULL; g_hash_table_iter_next(&iterator, NULL, &pointer);) {
        const RaSeries *series = pointer;
        if (is_marked(marks, RA_MARK_ACCEPT, series->name))
            g_array_index(series->values, RaSeriesValue, series->values->len - 1).is_accepted =
                true;
    }
}

static void finish_series(const Builder *builder, RaSeries *series, const GPtrArray *accepted_runs)
{
    RaSeriesValue *values = &g_array_index(series->values, RaSeriesValue, 0);
    for (guint low = 0, high = series->values->len - 1; low < high; low++, high--) {
        RaSeriesValue swapped = values[low];
        values[low] = values[high];
        values[high] = swapped;
    }
    for (guint i = 0; i < accepted_runs->len; i++) {
        const RaTimelineRun *run = accepted_runs->pdata[i];
        series->is_retired |= run->position > values[series->values->len - 1].run->position &&
                              is_marked(marks_of(builder, run), RA_MARK_ACCEPT, series->name);
    }
}

/* The newest run comes first, because it decides each series' unit. */
static void add_series(Builder *builder, const RaSetup *setup)
{
    GPtrArray *all = builder->timeline->series;
    guint first = all->len;
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) accepted_runs = g_ptr_array_new();
    for (guint i = setup->runs->len; i-- > 0;) {
        RaTimelineRun *run = setup->runs->pdata[i];
        if (run->stored)
            add_values(builder, run, by_name);
        if (is_marked(marks_of(builder, run), RA_MARK_ACCEPT, NULL)) {
            apply_acceptance(marks_of(builder, run), by_name);
            g_ptr_array_add(accepted_runs, run);
        }
    }
    for (guint i = first; i < all->len; i++)
        finish_series(builder, all->pdata[i], accepted_runs);
}

static void free_run(void *run)
{
    g_free(((RaTimelineRun *)run)->names);
    g_free(run);
}

static void free_series(void *series)
{
    g_array_unref(((RaSeries *)series)->values);
    g_free(series);
}

RaTimeline *ra_timeline_new(const RaStore *store, const RaRun *head, const RaPolicy *policy)
{
    RaTimeline *timeline = g_new(RaTimeline, 1);
    *timeline = (RaTimeline){
        .runs = g_ptr_array_new_with_free_func(free_run),
        .setup_keys = g_ptr_array_new(),
        .series = g_ptr_array_new_with_free_func(free_series),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)ra_finding_free),
        .naming = ra_naming_new(),
        .names = g_string_chunk_new(1 << 14),
    };
    g_auto(Builder) builder = {
        .timeline = timeline,
        .marks =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .in_head = g_hash_table_new(NULL, NULL),
        .other_units = g_ptr_array_new(),
    };
    index_marks(&builder, store);
    add_stored_runs(&builder, store);
    timeline->head = head ? add_run(timeline, head, NULL) : NULL;
    for (guint i = 0; i < timeline->runs->len; i++)
        name_quantities(&builder, timeline->runs->pdata[i]);
    if (head)
        leave_out_stored_head(&builder);
    timeline->setups =
        ra_find_setups(timeline->runs, timeline->naming, policy, timeline->setup_keys);
    for (guint i = 0; i < timeline->setups->len; i++)
        if (!timeline->head || timeline->head->setup == timeline->setups->pdata[i])
            add_series(&builder, timeline->setups->pdata[i]);
    g_ptr_array_sort(builder.other_units, ra_text_compare);
    report_list(timeline, RA_FINDING_HISTORY_OTHER_UNITS, "names", builder.other_units);
    return timeline;
}

void ra_timeline_free(RaTimeline *timeline)
{
    g_ptr_array_unref(timeline->series);
    g_ptr_array_unref(timeline->setups);
    g_ptr_array_unref(timeline->setup_keys);
    g_ptr_array_unref(timeline->runs);
    g_ptr_array_unref(timeline->findings);
    ra_naming_free(timeline->naming);
    g_string_chunk_free(timeline->names);
    g_free(timeline);
}
