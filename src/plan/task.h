/* One measurement of one arm on one side: what a launch carries out. */
#pragma once

#include "plan/plan.h"

typedef struct {
    char *label; /* "r1/speed/MODEL/ARM", without the parts that the plan does not name */
    char *scope; /* the same without the side, joined with dots, for keys in the context */
    const RaMeasurement *measurement;
    guint side;
    RaSubject subject;
    guint block; /* shared by the tasks of one measurement and model */
    char **environment;
    cJSON *request; /* what all requests to its plugin have */

    /* Filled in when the study is set up. */
    char *plugin;
    char *server; /* the plugin that is asked in its place, if the settings have a "server" */
    bool prepares;
    cJSON *description; /* the plugin's answer to "describe", or NULL */
} RaTask;

/* All tasks of a plan, by block, then arm, then side. The array owns them. */
GPtrArray *ra_tasks_new(const RaPlan *plan);

/* All of `tasks` in the order of one round, which depends only on `seed` and `ticket`. The sides
 * of an arm stay next to each other, and so do the arms of a block. The array borrows them. */
GPtrArray *ra_tasks_shuffle(const GPtrArray *tasks, guint seed, guint ticket);

/* The first task of the block that the one at `index` is in. It prepares for them all. */
RaTask *ra_tasks_leader(const GPtrArray *tasks, guint index);

/* The "commands" or "preparation" of the task's description, as lines. The array owns them. */
GPtrArray *ra_task_commands(const RaTask *task, const char *key);
