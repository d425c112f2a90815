/* What the runner saw of the GPU while it timed the launches, as a cause of their noise. */
#include "judge/modes/steps.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

#define CLOCK_SPREAD 1.02 /* less than this explains no miss of a usual tolerance */

typedef struct {
    double launches;
    double throttled;
    double shared;
    const char *throttled_by;
    double lowest_clock; /* of the measurement whose clock varied most */
    double highest_clock;
} Seen;

static const char *text_of(const RaRun *run, const char *scope, const char *name)
{
    g_autofree char *key = g_strconcat(scope, name, NULL);
    const RaField *field = ra_run_field(run, key);
    return field ? field->value : NULL;
}

static double figure_of(const RaRun *run, const char *scope, const char *name)
{
    const char *text = text_of(run, scope, name);
    double value = NAN;
    return text && ra_number_parse(text, &value) && isfinite(value) ? value : NAN;
}

static void add_scope(const RaVerdict *verdict, const RaRun *run, const char *scope, Seen *seen)
{
    seen->launches += fmax(figure_of(run, scope, "launches"), 0);
    seen->throttled += fmax(figure_of(run, scope, "throttled_launches"), 0);
    seen->shared += fmax(figure_of(run, scope, "shared_launches"), 0);
    const char *reasons = text_of(run, scope, "throttled_by");
    if (reasons && strlen(reasons) > strlen(seen->throttled_by))
        seen->throttled_by = reasons;
    double lowest = NAN;
    double highest = NAN;
    for (guint i = 0; i < verdict->run_count; i++) {
        lowest = fmin(lowest, figure_of(verdict->runs[i], scope, "lowest_clock_mhz"));
        highest = fmax(highest, figure_of(verdict->runs[i], scope, "highest_clock_mhz"));
    }
    if (lowest > 0 && highest / lowest > seen->highest_clock / seen->lowest_clock) {
        seen->lowest_clock = lowest;
        seen->highest_clock = highest;
    }
}

static Seen gather(const RaVerdict *verdict)
{
    Seen seen = {.throttled_by = "", .lowest_clock = 1, .highest_clock = 1};
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        for (GTreeNode *node = g_tree_lower_bound(run->context, RA_CONDITIONS_PREFIX);
             node && g_str_has_prefix(g_tree_node_key(node), RA_CONDITIONS_PREFIX);
             node = g_tree_node_next(node)) {
            const char *key = g_tree_node_key(node);
            g_autofree char *scope = g_strndup(key, strrchr(key, '.') + 1 - key);
            if (g_str_has_suffix(key, ".launches"))
                add_scope(verdict, run, scope, &seen);
        }
    }
    return seen;
}

void ra_check_conditions(RaVerdict *verdict)
{
    Seen seen = gather(verdict);
    if (seen.shared > 0)
        ra_verdict_add_finding(verdict, "gpu_shared", RA_PASS, NULL,
                               "Another process was on the GPU in %.0f of %.0f launches.",
                               seen.shared, seen.launches);
    if (seen.throttled > 0)
        ra_verdict_add_finding(verdict, "gpu_throttled", RA_PASS, NULL,
                               "The GPU was throttled (%s) in %.0f of %.0f launches.",
                               seen.throttled_by, seen.throttled, seen.launches);
    if (seen.highest_clock / seen.lowest_clock > CLOCK_SPREAD)
        ra_verdict_add_finding(
            verdict, "gpu_clock_varied", RA_PASS, NULL,
            "The GPU's clock under load ranged from %.0f to %.0f MHz between launches "
            "of one measurement.",
            seen.lowest_clock, seen.highest_clock);
}

void ra_name_likely_cause(RaVerdict *verdict)
{
    static const char *const codes[] = {"gpu_shared", "gpu_throttled", "gpu_clock_varied"};
    const RaFinding *cause = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(codes) && !cause; i++)
        cause = ra_verdict_finding(verdict, codes[i]);
    if (cause && verdict->decision == RA_CAPABILITY_GAP)
        verdict->reason =
            ra_verdict_printf(verdict, "%s A likely cause of the noise: %c%s", verdict->reason,
                              g_ascii_tolower(*cause->message), cause->message + 1);
}
