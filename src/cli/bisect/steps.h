/* Carries out the steps of a bisection: builds two commits, and gates them in a study of their own.
 */
#pragma once

#include "bisect/bisection.h"
#include "cli/bisect/journal.h"
#include "cli/run/study_run.h"

/* A step's study, and the plan that it borrows. */
typedef struct {
    RaPlan *plan;
    RaStudyRun run;
} RaStepStudy;

typedef struct {
    const RaRunOptions *options;
    RaRevisionPlan *revisions;
    RaBisectJournal *journal;
    RaBisection *bisection;
    bool has_begun; /* so --resume can go on */

    /* Private. */
    RaStepStudy ends;
    const char *measurement; /* that gives the followed quantity, or NULL */
} RaBisector;

void ra_bisector_clear(RaBisector *bisector);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaBisector, ra_bisector_clear)

/* Takes all the steps, or goes through those that are finished. `options` and `revisions` must be
 * set, and the rest is set here. */
bool ra_bisector_run(RaBisector *bisector, GError **error) RA_MUST_CHECK;

/* With --bundle, publishes the step that confirmed the answer, or else that of the ends. */
bool ra_bisector_bundle(RaBisector *bisector, GError **error) RA_MUST_CHECK;
