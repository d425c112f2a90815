/* Lets plugins do their one-time work, such as computing reference logits. This happens once for
 * each measurement and model, so that all arms and runs are compared with the same reference. */
#pragma once

#include "launch/study.h"

/* Runs the preparations, and returns the journal entry that describes them. Fails if the journal
 * already has a different preparation. The caller appends and frees the entry. */
cJSON *ra_study_prepare(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Gives the tasks the preparations from the journal, which a Slurm job or an earlier runner made.
 */
bool ra_study_load_prepared(RaStudy *study, GError **error) RA_MUST_CHECK;
