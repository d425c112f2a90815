/* Rounds on this machine, one launch at a time. */
#pragma once

#include "launch/study.h"

/* Notes the machine, and launches what is done once and the rounds that are not timed. */
bool ra_rounds_warm_up(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Launches one timed round. `ticket` picks its order, and no two rounds may share one. */
bool ra_rounds_run_next(RaStudy *study, guint ticket, GError **error) RA_MUST_CHECK;

/* Whether another round would launch anything. */
bool ra_rounds_have_work(const RaStudy *study);

/* How long it would take, or NaN until every task has been launched. */
double ra_rounds_seconds_each(const RaStudy *study);
