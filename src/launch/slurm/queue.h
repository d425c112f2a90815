/* Calls sbatch, squeue and scancel. A job array is identified by its name rather than its job id,
 * because the name can be written to the journal before the array is submitted. Slurm's accounting
 * is not needed. */
#pragma once

#include "plan/plan.h"

typedef struct {
    const char *name;
    guint count;           /* of jobs */
    const char *directory; /* the jobs start here, and write NAME-INDEX.log here */
    const char *const *command;
    char **environment;
} RaJobArray;

/* The arguments of the sbatch command for `array`. The caller frees them with g_strfreev(). */
char **ra_queue_sbatch_command(const RaSlurmOptions *options, const RaJobArray *array);

bool ra_queue_submit(const RaSlurmOptions *options, const RaJobArray *array,
                     GError **error) RA_MUST_CHECK;

/* The state of each job in the array `name`, such as "RUNNING", by index. A state is NULL if Slurm
 * has no record of the job. The array owns the strings. */
GPtrArray *ra_queue_states(const char *name, guint count, GError **error) RA_MUST_CHECK;

/* A NULL state counts as ended. */
bool ra_queue_has_ended(const char *state);

bool ra_queue_cancel(const char *name, GError **error) RA_MUST_CHECK;
