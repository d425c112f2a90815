#include "judge/history/runs.h"

#include "base/instant.h"
#include "judge/checks/request_counts.h"
#include "judge/core/align.h"
#include "store/marks.h"

#include <math.h>

/* More copies than this of the head's values show a deterministic result. */
enum { MAX_COPIES_OF_HEAD = 2, FEWEST_RUNS_LEFT = 10 };

GHashTable *ra_quantities_by_name(const RaTimelineRun *run)
{
    GHashTable *by_name = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < run->run->quantities->len; i++)
        g_hash_table_insert(by_name, (char *)run->names[i], run->run->quantities->pdata[i]);
    return by_name;
}

bool ra_has_any_name(const RaTimelineRun *run, GHashTable *by_name)
{
    for (guint i = 0; i < run->run->quantities->len; i++)
        if (g_hash_table_contains(by_name, run->names[i]))
            return true;
    return false;
}

static void report_list(const RaRunChoice *choice, RaFindingCode code, const char *argument,
                        const GPtrArray *list)
{
    if (list->len > 0)
        g_ptr_array_add(choice->findings,
                        ra_finding_new(code, RA_ARGS(ra_arg_list(argument, list))));
}

static void free_run(void *pointer)
{
    RaTimelineRun *run = pointer;
    g_ptr_array_unref(run->marks);
    g_free(run->names);
    g_free(run);
}

static RaTimelineRun *add_run(GPtrArray *runs, const RaRun *run, const RaStoredRun *stored)
{
    RaTimelineRun *added = g_new(RaTimelineRun, 1);
    *added = (RaTimelineRun){.run = run, .stored = stored, .marks = g_ptr_array_new()};
    g_ptr_array_add(runs, added);
    return added;
}

static void add_stored_runs(GPtrArray *runs, const RaStore *store, const RaRunChoice *choice)
{
    g_autoptr(GHashTable) by_file = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < store->runs->len; i++) {
        const RaStoredRun *stored = ra_store_run(store, i);
        bool is_read = i >= store->unread_count && stored->run;
        g_hash_table_insert(by_file, stored->file,
                            is_read ? add_run(runs, stored->run, stored) : NULL);
    }
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; i < store->marks->len; i++) {
        RaMark *mark = store->marks->pdata[i];
        RaTimelineRun *run = g_hash_table_lookup(by_file, mark->file);
        if (run)
            g_ptr_array_add(run->marks, mark);
        else if (!g_hash_table_contains(by_file, mark->file))
            g_ptr_array_add(absent, mark->file);
    }
    report_list(choice, RA_FINDING_HISTORY_MARK_UNUSED, "files", absent);
}

static void name_quantities(RaTimelineRun *run, const RaRunChoice *choice)
{
    const GPtrArray *quantities = run->run->quantities;
    run->names = g_new(const char *, quantities->len + 1);
    for (guint i = 0; i < quantities->len; i++) {
        const RaQuantity *quantity = quantities->pdata[i];
        g_autofree char *full_name =
            quantity->key.row ? ra_key_name(&quantity->key, choice->naming) : NULL;
        run->names[i] =
            g_string_chunk_insert_const(choice->names, full_name ? full_name : quantity->base_name);
    }
}

/* Whether the run has values, and `by_name` has each of them too. */
static bool is_contained_in(const RaTimelineRun *run, GHashTable *by_name)
{
    const GPtrArray *quantities = run->run->quantities;
    for (guint i = 0; i < quantities->len; i++) {
        const RaQuantity *other = g_hash_table_lookup(by_name, run->names[i]);
        double value = ((const RaQuantity *)quantities->pdata[i])->value;
        if (!other || (other->value != value && !(isnan(value) && isnan(other->value))))
            return false;
    }
    return quantities->len > 0;
}

static bool extends(const RaTimelineRun *later, const RaTimelineRun *earlier)
{
    if (!g_str_equal(later->run->id, earlier->run->id) ||
        later->run->quantities->len <= earlier->run->quantities->len)
        return false;
    g_autoptr(GHashTable) by_name = ra_quantities_by_name(later);
    return is_contained_in(earlier, by_name);
}

/* A table that gained a quantity and was added again holds the same runs. */
static void leave_out_extended_runs(GPtrArray *runs)
{
    for (guint i = runs->len; i-- > 0;) {
        const RaTimelineRun *run = runs->pdata[i];
        for (guint j = i + 1; run->stored && j < runs->len; j++) {
            RaTimelineRun *later = runs->pdata[j];
            if (!later->stored || later->stored->time != run->stored->time)
                break;
            if (extends(later, run)) {
                g_ptr_array_extend(later->marks, run->marks, NULL, NULL);
                g_ptr_array_remove_index(runs, i);
                break;
            }
        }
    }
}

/* Whether a gate would refuse the run for its failed requests. The check is slow, so `harmless`
 * collects the names of runs that count no requests. */
static bool has_failed_requests(const RaTimelineRun *run, const RaPolicy *policy,
                                GHashTable *harmless)
{
    guint known = 0;
    while (known < run->run->quantities->len && g_hash_table_contains(harmless, run->names[known]))
        known++;
    if (known == run->run->quantities->len && run->run->failures->len == 0)
        return false;
    g_autoptr(RaVerdict) verdict =
        ra_verdict_new(&(RaJudgeInput){.runs = &run->run, .run_count = 1, .policy = policy});
    ra_align(verdict);
    g_autoptr(GArray) counts = ra_request_counts_find(verdict);
    for (guint i = 0; counts->len == 0 && i < run->run->quantities->len; i++)
        g_hash_table_add(harmless, (char *)run->names[i]);
    guint first = verdict->findings->len;
    ra_check_failed_requests(verdict);
    for (guint i = first; i < verdict->findings->len; i++)
        if (ra_finding_effect(verdict->findings->pdata[i]) != RA_PASS)
            return true;
    return false;
}

/* A report shows a run with failed requests as the excursion that it is. A gate must not take it
 * for noise. */
static void leave_out_broken_runs(GPtrArray *runs, bool is_for_gate, const RaPolicy *policy,
                                  const RaRunChoice *choice)
{
    g_autoptr(GPtrArray) excluded = g_ptr_array_new();
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    g_autoptr(GHashTable) harmless = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len - is_for_gate;) {
        const RaTimelineRun *run = runs->pdata[i];
        if (ra_marks_have(run->marks, RA_MARK_EXCLUDE))
            g_ptr_array_add(excluded, (char *)run->run->id);
        bool is_excluded = ra_marks_cover(run->marks, RA_MARK_EXCLUDE, NULL);
        bool has_failed =
            !is_excluded && (ra_run_has_failed_status(run->run) ||
                             (is_for_gate && has_failed_requests(run, policy, harmless)));
        if (has_failed)
            g_ptr_array_add(failed, (char *)run->run->id);
        if (is_excluded || has_failed)
            g_ptr_array_remove_index(runs, i);
        else
            i++;
    }
    report_list(choice, RA_FINDING_HISTORY_EXCLUDED, "runs", excluded);
    report_list(choice, RA_FINDING_HISTORY_FAILED_RUNS, "runs", failed);
}

/* The index of the first stored run that is the head itself, or else the head's own index. An
 * undated head is known only by its values, and so only among the newest runs. */
static guint find_stored_head(const GPtrArray *runs)
{
    guint head_index = runs->len - 1;
    const RaTimelineRun *head = runs->pdata[head_index];
    g_autoptr(GHashTable) in_head = ra_quantities_by_name(head);
    gint64 time = 0;
    bool is_dated = ra_date_parse(head->run->started_at, &time);
    for (guint i = 0; is_dated && i < head_index; i++) {
        const RaTimelineRun *run = runs->pdata[i];
        if (run->stored->time == time && g_str_equal(run->run->id, head->run->id) &&
            is_contained_in(run, in_head))
            return i;
    }
    guint first = head_index;
    while (first > 0 && is_contained_in(runs->pdata[first - 1], in_head))
        first--;
    return head_index - first <= MAX_COPIES_OF_HEAD && first >= FEWEST_RUNS_LEFT ? first
                                                                                 : head_index;
}

/* A head that was stored before it was gated must not vouch for itself, unless it was accepted. */
static void leave_out_stored_head(GPtrArray *runs, const RaRunChoice *choice)
{
    guint head_index = runs->len - 1;
    guint first = find_stored_head(runs);
    for (guint i = first; i < MIN(first + MAX_COPIES_OF_HEAD, head_index); i++)
        if (ra_marks_have(((const RaTimelineRun *)runs->pdata[i])->marks, RA_MARK_ACCEPT))
            first = i + 1;
    if (first == head_index)
        return;
    const char *id = ((const RaTimelineRun *)runs->pdata[first])->run->id;
    g_ptr_array_add(choice->findings,
                    ra_finding_new(RA_FINDING_HISTORY_HAS_HEAD, RA_ARGS(ra_arg_text("id", id))));
    g_ptr_array_remove_range(runs, first, head_index - first);
}

GPtrArray *ra_choose_runs(const RaStore *store, const RaRun *head, const RaPolicy *policy,
                          const RaRunChoice *choice)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func(free_run);
    add_stored_runs(runs, store, choice);
    if (head)
        add_run(runs, head, NULL);
    for (guint i = 0; i < runs->len; i++)
        ra_naming_add_rows(choice->naming, ((const RaTimelineRun *)runs->pdata[i])->run->rows);
    for (guint i = 0; i < runs->len; i++)
        name_quantities(runs->pdata[i], choice);
    leave_out_extended_runs(runs);
    leave_out_broken_runs(runs, head != NULL, policy, choice);
    if (head)
        leave_out_stored_head(runs, choice);
    return runs;
}
