/* Puts the scores from tables of items into suites. The tasks may come from several files. */
#pragma once

#include "record/run.h"

/* The suite of tasks that no field sets apart. */
#define RA_ALL_TASKS "all tasks"

/* `names` is the set of the base names of those scores. */
void ra_item_suites_assign(RaRun *run, GHashTable *names);
