/* sbatch, squeue and scancel. An array of jobs is known by its name, which is chosen and journalled
 * before it is submitted. Nothing here needs Slurm's accounting. */
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *name;
    guint count;
    const char *directory; /* where the jobs start, and write NAME-INDEX.log */
    const char *const *command;
    char **environment;
} RaArray;

/* The sbatch command for `array`, ended by NULL. The caller frees it. */
char **ra_queue_command(const RaSlurmOptions *options, const RaArray *array);

bool ra_queue_submit(const RaSlurmOptions *options, const RaArray *array,
                     GError **error) RA_MUST_CHECK;

/* The state of each job by its index, such as "RUNNING"; NULL where Slurm has forgotten the job or
 * never had it. The array owns them. */
GPtrArray *ra_queue_states(const char *name, guint count, GError **error) RA_MUST_CHECK;

bool ra_queue_has_ended(const char *state);

bool ra_queue_cancel(const char *name, GError **error) RA_MUST_CHECK;
