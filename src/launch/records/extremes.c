#include "launch/records/extremes.h"

#include "record/extremes.h"
#include "record/names/infer_kind.h"

bool ra_result_is_timing(const RaQuantity *quantity)
{
    RaQuantityInfo info = ra_infer_info(quantity->key.path, quantity->info);
    return info.expected != RA_CLASS_DETERMINISTIC &&
           (info.kind == RA_KIND_THROUGHPUT || info.kind == RA_KIND_LATENCY ||
            info.kind == RA_KIND_LOAD_TIME);
}

/* One quantity of the record, over the launches of its task. */
typedef struct {
    const RaQuantity *recorded;
    RaExtremes extremes;
    guint launch_count;
} Tally;

/* Returns the Tally of each of the task's quantities, in order of first appearance. */
static GPtrArray *tally_launches(const RaResultNames *names, const RaTask *task,
                                 const GArray *launches, const RaRun *run)
{
    GPtrArray *tallies = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_quantity = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < launches->len; i++) {
        const RaLaunchResults *launch = &g_array_index(launches, RaLaunchResults, i);
        for (guint j = 0; j < launch->results->quantities->len; j++) {
            const RaQuantity *from = launch->results->quantities->pdata[j];
            const RaQuantity *recorded = ra_result_find(names, task, from, task->variant.arm, run);
            if (!recorded)
                continue;
            Tally *tally = g_hash_table_lookup(by_quantity, recorded);
            if (!tally) {
                tally = g_new(Tally, 1);
                *tally = (Tally){recorded, ra_extremes_empty(recorded->base_name), 0};
                g_ptr_array_add(tallies, tally);
                g_hash_table_insert(by_quantity, (RaQuantity *)recorded, tally);
            }
            ra_extremes_add(&tally->extremes, from, launch->log, true);
            tally->extremes.not_finite += !ra_quantity_is_finite(from);
            tally->launch_count++;
        }
    }
    return tallies;
}

static bool adds_to_rounds(const RaExtremes *all, const RaQuantity *recorded)
{
    if (!ra_quantity_is_finite(recorded))
        return false;
    RaExtremes shown = ra_extremes_empty(NULL);
    /* Counts of requests are judged launch by launch, so their mean shows nothing. */
    RaKind kind = recorded->info.kind;
    bool may_count_requests = kind == RA_KIND_ERRORS || kind == RA_KIND_COUNT || !kind;
    ra_extremes_add(&shown, may_count_requests ? &(RaQuantity){.value = recorded->value} : recorded,
                    NULL, false);
    bool is_wider =
        all->lowest.value < shown.lowest.value || all->highest.value > shown.highest.value;
    return all->not_finite > 0 ||
           ((is_wider || all->missing > 0) && !ra_result_is_timing(recorded));
}

void ra_records_add_extremes(const RaStudy *study, const RaResultNames *names, guint run_index,
                             RaRun *run)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(RaExtremes));
    for (guint i = run_index; i < study->tasks->len; i += study->plan->runs->len) {
        const RaTask *task = study->tasks->pdata[i];
        const GArray *launches = ra_journal_state_of(study->state, task)->launches;
        g_autoptr(GPtrArray) tallies = tally_launches(names, task, launches, run);
        for (guint j = 0; j < tallies->len; j++) {
            Tally *tally = tallies->pdata[j];
            tally->extremes.missing = launches->len - MIN(tally->launch_count, launches->len);
            if (adds_to_rounds(&tally->extremes, tally->recorded))
                g_array_append_val(list, tally->extremes);
        }
    }
    ra_extremes_store(run, list);
}
