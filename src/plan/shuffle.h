/* Picks the random order of the launches in a round. */
#pragma once

#include "plan/task.h"

/* Returns `tasks` in an order that depends only on `seed` and `round_id`. It shuffles the blocks,
 * the arms within each block, and the runs within each arm, so the launches that are compared with
 * each other stay adjacent. The array borrows the tasks. */
GPtrArray *ra_tasks_shuffle(const GPtrArray *tasks, guint seed, guint round_id);
