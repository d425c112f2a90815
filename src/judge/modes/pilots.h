/* Measures a machine's noise from pilot runs, so that freeze can store it in a policy. */
#pragma once

#include "judge/core/verdict.h"
#include "policy/freeze.h"

typedef struct {
    RaVerdict *verdict;       /* of the pilots. Its findings are warnings */
    const RaFinding *refusal; /* why nothing can be frozen from these pilots, or NULL */

    /* Without a refusal: what to freeze, with one entry for each of the verdict's quantities. */
    RaPilotStudy study;

    /* For each entry, an RaFinding if its tolerance is too tight for the noise, or NULL. */
    GPtrArray *tolerance_findings;
} RaPilotReport;

/* `policy` gives the tolerances to check, and must hold nothing from earlier pilots. With `widen`,
 * a tolerance that is too tight is replaced. `labels` may be NULL. */
RaPilotReport *ra_study_pilots(const RaRun *const *runs, guint run_count, const char *const *labels,
                               const RaPolicy *policy, bool widen);

void ra_pilot_report_free(RaPilotReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPilotReport, ra_pilot_report_free)
