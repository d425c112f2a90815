/* Rounds as Slurm jobs. A job warms up and does a few whole rounds, all sides in its one
 * allocation, into a journal of its own. When it has ended, however it did, the runner copies that
 * journal into the study's as one entry, and asks for whatever rounds are still missing. */
#pragma once

#include "launch/study.h"

#define RA_SLURM_JOB_COMMAND "slurm-job"
#define RA_SLURM_FOLDER "slurm"

/* The plan reaches a job in this variable, so that no file holds the secrets that it may have. */
#define RA_SLURM_PLAN_VARIABLE "REPROAUDIT_PLAN"

/* Submits jobs for up to `rounds` more rounds. */
bool ra_slurm_submit(RaStudy *study, guint rounds, GError **error) RA_MUST_CHECK;

/* Waits for the jobs of the last submission, if any are still out, and collects them. */
bool ra_slurm_collect(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Appends the command that would submit the first job. */
void ra_slurm_list_command(const RaStudy *study, GString *out);

/* Is job `index` of the array `name`, for the study in `folder`. */
bool ra_slurm_work(RaStudy *study, const char *folder, const char *name, guint index,
                   GError **error) RA_MUST_CHECK;
