#include "launch/records/records.h"

#include "base/number.h"
#include "policy/policy.h"

static void add_header(const RaStudy *study, guint side, RaRun *run)
{
    const RaJournalState *history = study->history;
    g_autoptr(RaPolicy) policy = ra_policy_parse(study->policy, NULL);
    run->id = ra_run_keep(run, g_array_index(study->plan->sides, RaSide, side).id);
    run->started_at = ra_run_keep(run, ra_json_get_string(history->header, "started_at"));
    run->finished_at = ra_run_keep(run, ra_json_get_string(history->ending, "finished_at"));
    run->status = run->failures->len > 0 ? "partial" : "complete";
    run->policy_sha256 = ra_run_keep(run, policy ? policy->sha256 : NULL);
    if (run->round_count == 0)
        return;
    run->pairing = ra_run_keep(run, ra_json_get_string(history->header, "pairing"));
    /* The time that rounds take does not depend on which side went first. So where the clock
     * stopped a gate, it may spend there what it had kept for its last look. */
    bool ran_out = g_strcmp0(ra_json_get_string(history->ending, "stopped_by"), "time_limit") == 0;
    RaNumberText planned = ra_number_exact(ran_out ? history->rounds_done : study->plan->rounds);
    if (study->plan->is_gate)
        ra_run_set_field(run, (RaField){"planned_rounds", planned.text, true});
}

GPtrArray *ra_study_records(const RaStudy *study)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    for (guint side = 0; side < study->plan->sides->len; side++) {
        RaRun *run = ra_run_new();
        ra_records_add_results(study, side, run);
        ra_records_add_context(study, side, run);
        add_header(study, side, run);
        g_ptr_array_add(runs, run);
    }
    return runs;
}
