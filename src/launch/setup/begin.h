/* Starts or resumes a study in its output folder. */
#pragma once

#include "launch/study.h"

/* Locks `folder`, hashes the inputs, scans the models and lets the plugins prepare. The folder must
 * be new or empty. With `resume` it may hold an earlier run of the same plan and inputs. */
bool ra_study_begin(RaStudy *study, const char *folder, bool resume, GError **error) RA_MUST_CHECK;

/* Replaces ra_study_begin() in a Slurm job. Reads the study's journal in `folder`, and creates
 * `job_folder` inside `folder` for the job's own launches and journal. */
bool ra_study_begin_job(RaStudy *study, const char *folder, const char *job_folder,
                        GError **error) RA_MUST_CHECK;
