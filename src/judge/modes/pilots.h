/* What pilot runs show about a rig, for freezing into a policy. */
#pragma once

#include "judge/core/verdict.h"
#include "policy/freeze.h"

typedef struct {
    RaPilotStudy study;
    GPtrArray *warnings; /* sentences */
    RaVerdict *verdict;  /* owns the strings */
} RaPilotReport;

/* `policy` gives the tolerances to check, and must hold nothing from earlier pilots. With
 * `widen`, those that the rig cannot hold are replaced. Fails if the pilots are not one experiment.
 */
RaPilotReport *ra_study_pilots(const RaRun *const *runs, guint run_count, const RaPolicy *policy,
                               bool widen, GError **error) RA_MUST_CHECK;

void ra_pilot_report_free(RaPilotReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPilotReport, ra_pilot_report_free)
