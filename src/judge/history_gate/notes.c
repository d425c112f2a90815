#include "judge/history_gate/notes.h"

#include "base/instant.h"
#include "judge/history/changes.h"

#include <math.h>

/* A loss is mentioned for this many values after its last step. */
enum { RECENT_VALUES = 20 };

/* The last step or drift of the series, if it is a recent loss that nobody accepted. */
static bool find_recent_loss(const RaSeriesChanges *changes, RaChange *loss)
{
    const RaChange *last = NULL;
    for (guint i = 0; i < changes->changes->len; i++)
        if (g_array_index(changes->changes, RaChange, i).kind != RA_CHANGE_EXCURSION)
            last = &g_array_index(changes->changes, RaChange, i);
    if (!last || last->is_accepted || last->last + RECENT_VALUES < changes->series->values->len ||
        ra_change_loss(last) <= 0 ||
        fabs(last->after - last->before) <= changes->quantity->samples.axis.margin)
        return false;
    *loss = *last;
    return true;
}

static void report_worse_levels(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) quantities = g_ptr_array_new();
    double largest = 0;
    const RaTimelineRun *since = NULL;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        if (!quantity->test.name || quantity->outcome != RA_PASS || quantity->test.has_improved)
            continue;
        const RaSeries *series = quantity->gate.history->series;
        g_autoptr(RaSeriesChanges) changes = ra_find_changes(series, quantity);
        RaChange loss;
        if (!find_recent_loss(changes, &loss))
            continue;
        bool is_largest = ra_change_loss(&loss) > largest;
        g_ptr_array_insert(quantities, is_largest ? 0 : -1, quantity);
        if (is_largest) {
            largest = ra_change_loss(&loss);
            since = ra_series_at(series, loss.first)->run;
        }
    }
    if (since)
        ra_verdict_add_finding(verdict, RA_FINDING_HISTORY_WORSE_LEVEL, quantities,
                               RA_ARGS(ra_arg_number("size", isfinite(largest) ? largest : 1),
                                       ra_arg_text("id", since->run->id)));
}

static void report_worst_outlier(RaVerdict *verdict)
{
    g_autoptr(GHashTable) widened =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    const RaTimelineRun *worst = NULL;
    const GPtrArray *most = NULL;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        const RaTimelineRun *run = quantity->gate.history ? quantity->gate.history->outlier : NULL;
        if (!run)
            continue;
        if (!g_hash_table_contains(widened, run))
            g_hash_table_insert(widened, (void *)run, g_ptr_array_new());
        GPtrArray *quantities = g_hash_table_lookup(widened, run);
        g_ptr_array_add(quantities, quantity);
        if (!most || quantities->len > most->len) {
            most = quantities;
            worst = run;
        }
    }
    if (worst)
        ra_verdict_add_finding(verdict, RA_FINDING_HISTORY_WIDE_LIMITS, most,
                               RA_ARGS(ra_arg_text("id", worst->run->id),
                                       ra_arg_text("date", ra_day_text(worst->stored->time).text)));
}

static bool is_inherited(const RaAlignedQuantity *quantity)
{
    return quantity->gate.history && quantity->gate.history->is_inherited;
}

static bool holds_up_gate(const RaAlignedQuantity *quantity)
{
    return is_inherited(quantity) && quantity->outcome != RA_PASS;
}

static bool passes_though_inherited(const RaAlignedQuantity *quantity)
{
    return is_inherited(quantity) && quantity->outcome == RA_PASS;
}

static void report_inherited_losses(RaVerdict *verdict, RaQuantityFilter *filter, bool holds_up)
{
    g_autoptr(GPtrArray) quantities = ra_verdict_select(verdict, filter);
    if (quantities->len == 0)
        return;
    const RaAlignedQuantity *worst = ra_largest_change(quantities);
    const RaHistoryResult *result = worst->gate.history;
    guint first = result->series->values->len - MAX(result->confirming_runs, 1);
    const RaArg *args =
        RA_ARGS(ra_arg_number("size", fmin(ra_aligned_change_size(worst), G_MAXINT)),
                ra_arg_text("id", ra_series_at(result->series, first)->run->run->id));
    if (holds_up)
        ra_verdict_fail_quantities(verdict, RA_FINDING_HISTORY_INHERITED, quantities, args);
    else
        ra_verdict_add_finding(verdict, RA_FINDING_HISTORY_SMALL_INHERITED, quantities, args);
}

void ra_add_history_notes(RaVerdict *verdict)
{
    report_inherited_losses(verdict, holds_up_gate, true);
    report_inherited_losses(verdict, passes_though_inherited, false);
    report_worse_levels(verdict);
    report_worst_outlier(verdict);
}
