/* Fuzzes the readers of many runs, and the history and the gate that are made from them. The last
 * run is the head. */
#include "target.h"

#include "document/html.h"
#include "judge/history_gate/gate.h"
#include "readers/history/tables.h"
#include "report/history/data.h"
#include "report/history/page.h"
#include "report/pages/verdict/page.h"
#include "report/verdict_data.h"

static GPtrArray *read_runs(const uint8_t *data, size_t size)
{
    if (!g_utf8_validate_len((const char *)data, size, NULL))
        return NULL;
    const RaReadOptions options = {0};
    g_autoptr(RaSource) source =
        ra_source_from_text("runs", g_string_new_len((const char *)data, (gssize)size), &options);
    g_autoptr(GError) error = NULL;
    if (ra_is_action_benchmark(source))
        return ra_read_action_benchmark(source, &error);
    return ra_is_table_of_runs(source) ? ra_read_table_of_runs(source, &error) : NULL;
}

static void write_history(RaStore *store, const RaPolicy *policy, GString *out)
{
    g_autoptr(RaHistory) history = ra_history_new(store, policy, NULL);
    if (!history)
        return;
    g_autoptr(RaBlock) page = ra_history_page(history, RA_FOR_HTML);
    ra_write_html(page, out);
    ra_history_write_json(history, out);
    ra_history_write_csv(history, out);
}

static void write_gate(RaStore *store, const RaRun *head, const RaPolicy *policy, GString *out)
{
    g_autoptr(RaHistoryGate) gate = ra_history_gate(store, ra_timeline_new(store, head, policy),
                                                    &(RaJudgeInput){.policy = policy});
    g_autoptr(RaBlock) page = ra_verdict_page(gate->verdict, RA_FOR_HTML);
    ra_write_html(page, out);
    ra_verdict_write_json(gate->verdict, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GPtrArray) runs = read_runs(data, size);
    if (!runs)
        return 0;
    g_autofree RaStoredRun *stored = g_new0(RaStoredRun, runs->len);
    g_autoptr(GPtrArray) stored_runs = g_ptr_array_new();
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)ra_finding_free);
    for (guint i = 0; i < runs->len; i++) {
        RaRun *run = runs->pdata[i];
        run->id = run->id ? run->id : "run";
        stored[i] = (RaStoredRun){.file = "run.json", .time = i, .run = run};
        if (i + 1 < runs->len)
            g_ptr_array_add(stored_runs, &stored[i]);
    }
    RaStore store = {.runs = stored_runs, .marks = marks, .findings = findings};
    g_autoptr(RaPolicy) policy = ra_policy_default();
    g_autoptr(GString) out = g_string_new(NULL);
    write_history(&store, policy, out);
    write_gate(&store, runs->pdata[runs->len - 1], policy, out);
    return 0;
}
