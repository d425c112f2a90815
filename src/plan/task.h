/* Expands a plan into tasks. A task is one measurement of one model variant for one run. A launch
 * executes one task once. */
#pragma once

#include "plan/plan.h"

typedef struct {
    char *label;      /* "r1/speed/MODEL/ARM", without the parts that the plan does not name */
    char *record_key; /* "speed.MODEL.ARM": identifies the task within its run's record */
    const RaMeasurement *measurement;
    guint run_index;
    const char *folder; /* its run's */
    RaModelVariant variant;
    guint block; /* the tasks of one measurement and model form a block, and share this number */
    char **environment;
    cJSON *request; /* the members that every request to the plugin has */

    /* Set by ra_study_find_plugins(). */
    char *plugin;        /* the path of the executable */
    char *server_plugin; /* called in place of `plugin` if the settings have a "server"; or NULL */
    bool can_prepare;
    cJSON *description; /* the plugin's answer to "describe", or NULL */
} RaTask;

/* All tasks of a plan, sorted by block, then arm, then run. The array owns the tasks. */
GPtrArray *ra_tasks_new(const RaPlan *plan);

/* The first task of the block that contains the task at `index`. */
RaTask *ra_tasks_first_in_block(const GPtrArray *tasks, guint index);

/* The command lines in the task's description, under `key`: "commands" or "preparation". The array
 * owns the strings. */
GPtrArray *ra_task_commands(const RaTask *task, const char *key);
