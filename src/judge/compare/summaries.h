/* One figure for each suite of scores, and for each set of speeds. */
#pragma once

#include "judge/compare/comparison.h"

/* Adds the summaries, or marks the totals that the runs have, and moves them all to the front. A
 * system that lacks a part has no value in a summary that is made here. */
void ra_add_summaries(RaComparison *comparison);

/* The weight of a task in a pooled score: its number of items if all the tasks state theirs, and
 * otherwise 1. */
double ra_task_weight(const RaComparedQuantity *pooled, const RaComparedQuantity *task,
                      guint system);
