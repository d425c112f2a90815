/* Decides where a launch's results go in the record of its run: under the model, perhaps under the
 * measurement, and with the task's arm. */
#pragma once

#include "launch/study.h"

typedef struct RaResultNames RaResultNames;

/* Names depend on the launches of all runs, so that the records of a study align. */
RaResultNames *ra_result_names_new(const RaStudy *study);
void ra_result_names_free(RaResultNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaResultNames, ra_result_names_free)

/* The last key for the launch's quantity `from`. The quantity's own arm and table row become part
 * of it, as in tg128_tps[n_depth=4096]. The caller frees it. */
char *ra_result_metric(const RaResultNames *names, const RaTask *task, const RaQuantity *from);

/* The NULL-terminated path for `from`, with `metric` as its last key. It borrows the strings. */
GPtrArray *ra_result_path(const RaResultNames *names, const RaTask *task, const RaQuantity *from,
                          const char *metric);

/* The record's name for the suite of `from`, which is nested as its path is. NULL if `from` is in
 * no suite. The caller frees it. */
char *ra_result_suite(const RaResultNames *names, const RaTask *task, const RaQuantity *from);

/* The record's task for the generated answer `from`: nested as a path is, with the arm last. NULL
 * if nothing names it. The caller frees it. */
char *ra_result_answer_task(const RaResultNames *names, const RaTask *task, const RaAnswer *from);

/* The quantity of the record `run` that holds `from` for this arm, or NULL. */
const RaQuantity *ra_result_find(const RaResultNames *names, const RaTask *task,
                                 const RaQuantity *from, const char *arm, const RaRun *run);
