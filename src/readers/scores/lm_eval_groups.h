/* The groups in an lm-eval results file, such as mmlu > mmlu_stem > mmlu_anatomy. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

typedef struct RaTaskGroups RaTaskGroups;

/* `document` must outlive the result. */
RaTaskGroups *ra_task_groups_read(const cJSON *document);
void ra_task_groups_free(RaTaskGroups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaTaskGroups, ra_task_groups_free)

/* The group that a task or group is in, or NULL. Of several, it is the first by name. */
const char *ra_task_groups_parent(const RaTaskGroups *groups, const char *name);

/* Sets the suite of each quantity in `run`, whose paths must be a task and a metric. A task's suite
 * is the highest group above it that reports the same metric, or else its own group. */
void ra_task_groups_set_suites(const RaTaskGroups *groups, RaRun *run);
