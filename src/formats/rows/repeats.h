/* Checks that records which agree in every key are really repeats. Averaging two different rows
 * would let a gain in one hide a loss in the other. */
#pragma once

#include "formats/rows/split_record.h"

/* `groups` is an array of groups, and a group is an array of RaSplitRecord with the same keys. */

/* Where a description or the like is all that tells a group's records apart, adds it to their
 * fields. Returns whether it added any, in which case the records must be grouped again. */
bool ra_repeats_add_spare_labels(RaRun *run, const RaColumnRoles *roles, const GPtrArray *groups);

/* Fails if a group might be the steps of a sweep. Notes groups that are averaged on weak
 * evidence. */
bool ra_repeats_check(RaRun *run, const RaColumnRoles *roles, const GPtrArray *groups,
                      GError **error) RA_MUST_CHECK;
