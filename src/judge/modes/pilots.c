#include "judge/modes/pilots.h"

#include "base/number.h"
#include "judge/modes/steps.h"
#include "judge/phrase.h"

#include <math.h>

void ra_pilot_report_free(RaPilotReport *report)
{
    g_array_unref(report->study.pilots);
    g_array_unref(report->study.entries);
    g_ptr_array_unref(report->study.context);
    g_ptr_array_unref(report->warnings);
    ra_verdict_free(report->verdict);
    g_free(report);
}

/* The number of launches if they all gave one value, and otherwise 0. */
static guint identical_launches(const RaAlignedQuantity *row)
{
    guint count = 0;
    for (guint i = 0; i < row->usable_count; i++) {
        const RaQuantity *quantity = row->usable[i];
        if (quantity->value != row->usable[0]->value || ra_quantity_launches_differ(quantity) ||
            ra_quantity_within(quantity).sd > 0)
            return 0;
        count += MAX(ra_quantity_launch_count(quantity), 1);
    }
    return count;
}

/* Unlike the runs under audit, pilots that differ do make a quantity noisy. */
static void reclassify(RaAlignedQuantity *row)
{
    bool varied = row->usable_count > 0 && identical_launches(row) == 0;
    bool merely_tied = row->info.expected == RA_CLASS_NOISY && row->basis != RA_BASIS_DECLARED;
    if (varied || merely_tied)
        row->class = RA_CLASS_NOISY;
}

static bool has_own_terms(const RaPolicy *policy, const RaAlignedQuantity *row)
{
    return row->criteria.exact || row->criteria.relative != policy->defaults.relative ||
           row->criteria.absolute != policy->defaults.absolute ||
           row->criteria.min != policy->defaults.min || row->criteria.max != policy->defaults.max;
}

static const char *shortfall(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    const RaSampleSize *way_out = &row->way_out;
    const char *tolerance = ra_phrase_margin(verdict, &row->criteria);
    if (row->scale == 0 && row->abs_diff > row->criteria.absolute)
        return ra_verdict_printf(
            verdict,
            "this rig cannot hold %s on a value of zero; it needs an absolute tolerance above %g",
            tolerance, row->abs_diff);
    if (!(way_out->could_hold * fabs(row->scale) > ra_aligned_margin(row)))
        return NULL;
    /* Few pilots leave so much doubt that a quiet quantity, too, gets a wide tolerance. */
    bool is_too_noisy = way_out->could_hold_if_known * fabs(row->scale) > ra_aligned_margin(row);
    return ra_verdict_printf(
        verdict, "%s %s; it could hold %s, or about %s if more pilots confirm its noise of %s",
        is_too_noisy ? "this rig cannot hold" : "too few pilots to show that this rig can hold",
        tolerance, ra_phrase_could_hold(verdict, way_out->could_hold),
        ra_phrase_could_hold(verdict, way_out->could_hold_if_known),
        ra_number_percent(row->found.spread.sigma).text);
}

static RaFreezeEntry study_row(RaPilotReport *report, const RaAlignedQuantity *row, bool widen)
{
    const RaVerdict *verdict = report->verdict;
    RaFreezeEntry entry = {.name = row->name, .widen_to = NAN};
    guint identical = identical_launches(row);
    if (row->class == RA_CLASS_DETERMINISTIC) {
        bool is_expected = row->info.expected == RA_CLASS_DETERMINISTIC ||
                           row->criteria.declared == RA_CLASS_DETERMINISTIC;
        entry.exact = is_expected && identical >= 2 && !has_own_terms(verdict->policy, row);
        entry.noise.identical = !is_expected && identical >= 2 ? identical : 0;
        return entry;
    }
    if (row->usable_count >= 2) { /* one run cannot show drift */
        RaNoiseSource source = row->found.source;
        entry.noise.between_runs = row->found.spread;
        entry.noise.identical = identical;
        entry.noise.source = source == RA_NOISE_ARMS       ? RA_PILOTS_ARMS
                             : source == RA_NOISE_SIBLINGS ? RA_PILOTS_SIBLINGS
                                                           : RA_PILOTS_OWN;
    }
    const char *warning = shortfall(verdict, row);
    /* From 100% up, not even a fall to zero would fail. */
    if (warning && widen && !(row->way_out.could_hold < 1)) {
        warning =
            ra_verdict_printf(verdict, "not widened, because nothing would fail: %s", warning);
    } else if (warning && widen) {
        entry.widen_to = row->way_out.could_hold;
        warning = ra_verdict_printf(verdict, "widened from %s to %s",
                                    ra_phrase_tolerance(verdict, &row->criteria),
                                    ra_number_percent(entry.widen_to).text);
    }
    entry.note = warning;
    if (warning)
        g_ptr_array_add(report->warnings,
                        (char *)ra_verdict_printf(verdict, "%s: %s", row->name, warning));
    return entry;
}

static bool was_expected_identical(const RaAlignedQuantity *row)
{
    return row->info.expected == RA_CLASS_DETERMINISTIC && row->class == RA_CLASS_NOISY &&
           !row->criteria.declared && row->criteria.exact != RA_YES;
}

/* What the policy's seal and the pilots' stamps say is beside the point: it is being frozen anew.
 */
static bool take_findings(RaPilotReport *report, GError **error)
{
    const RaVerdict *verdict = report->verdict;
    for (guint i = 0; i < verdict->findings->len; i++) {
        const RaFinding *finding = &g_array_index(verdict->findings, RaFinding, i);
        if (g_str_has_prefix(finding->code, "policy_"))
            continue;
        bool is_failure =
            finding->effect == RA_INCOMPLETE && (g_str_equal(finding->code, "recorded_failure") ||
                                                 g_str_equal(finding->code, "not_finite"));
        if (finding->effect == RA_INCOMPARABLE || is_failure ||
            g_str_equal(finding->code, "same_run"))
            return ra_fail(error, "cannot freeze from these pilots: %s", finding->message);
        g_ptr_array_add(report->warnings, (char *)finding->message);
    }
    g_autoptr(GPtrArray) surprising = ra_verdict_select(verdict, was_expected_identical);
    if (surprising->len > 0)
        g_ptr_array_add(report->warnings,
                        (char *)ra_verdict_printf(verdict,
                                                  "%s should be deterministic, but varied in the "
                                                  "pilots, and will be treated as noisy.",
                                                  ra_phrase_rows(verdict, surprising)));
    if (verdict->run_count == 1)
        g_ptr_array_add(report->warnings, "One pilot cannot show the noise between runs, so none "
                                          "was frozen. Give two or more; five are much better.");
    return true;
}

RaPilotReport *ra_study_pilots(const RaRun *const *runs, guint run_count, const RaPolicy *policy,
                               bool widen, GError **error)
{
    RaVerdict *verdict =
        ra_judge_prepare(&(RaJudgeInput){.runs = runs, .run_count = run_count, .policy = policy});
    g_autoptr(RaPilotReport) report = g_new(RaPilotReport, 1);
    *report = (RaPilotReport){
        .study = {g_array_new(FALSE, FALSE, sizeof(RaPilot)),
                  g_array_new(FALSE, FALSE, sizeof(RaFreezeEntry)), ra_measured_on(runs[0])},
        .warnings = g_ptr_array_new(),
        .verdict = verdict,
    };
    verdict->paired = false; /* the policy holds the noise between whole runs */
    for (guint i = 0; i < verdict->rows->len; i++)
        reclassify(verdict->rows->pdata[i]);
    ra_find_noise(verdict);
    ra_find_ways_out(verdict);
    ra_check_evidence(verdict);
    ra_check_consistency(verdict);
    if (!take_findings(report, error))
        return NULL;

    for (guint i = 0; i < run_count; i++) {
        RaPilot pilot = {runs[i]->id, runs[i]->started_at};
        g_array_append_val(report->study.pilots, pilot);
    }
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaFreezeEntry entry = study_row(report, verdict->rows->pdata[i], widen);
        g_array_append_val(report->study.entries, entry);
    }
    return g_steal_pointer(&report);
}
