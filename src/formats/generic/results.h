/* Finds the quantities in nested JSON. A quantity's name is its path, joined with dots. */
#pragma once

#include "formats/generic/target.h"

/* Reads an object or a list. Text, and numbers that are settings, go to the run's context. */
bool ra_results_read(const RaResultsTarget *target, const cJSON *results,
                     GError **error) RA_MUST_CHECK;

/* Like ra_results_read(), for some members of an object. `nodes` is sorted by key. */
bool ra_results_read_members(const RaResultsTarget *target, const GPtrArray *nodes,
                             GError **error) RA_MUST_CHECK;

/* Like ra_results_read_members(), for the members of `record` that stand beside its "results" or
 * "rounds", which must have been read. */
bool ra_results_read_beside(const RaResultsTarget *target, const GPtrArray *nodes,
                            const cJSON *record, GError **error) RA_MUST_CHECK;

/* Like ra_results_read(), for the rows of a table. `records` is an array of RaLocatedValue. */
bool ra_results_read_records(const RaResultsTarget *target, const GArray *records,
                             GError **error) RA_MUST_CHECK;
