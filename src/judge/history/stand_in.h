/* Lets a run stand for many series, so that the judge names, describes and chooses them as it does
 * the quantities of any run. */
#pragma once

#include "judge/core/verdict.h"
#include "judge/history/timeline.h"

/* Adds a quantity for the series to `run`. Returns NULL if the run cannot hold its name. */
RaQuantity *ra_add_stand_in(RaRun *run, const RaTimeline *timeline, const RaSeries *series,
                            double value);

/* Moves the findings of the store and of the timeline to the verdict. */
void ra_take_history_findings(RaVerdict *verdict, RaStore *store, RaTimeline *timeline);
