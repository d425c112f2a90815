/* Lists the commands that a study would run, for --dry-run. */
#pragma once

#include "launch/study.h"

/* Appends each command with its secrets hidden, under a comment that names its task. */
void ra_study_list_commands(const RaStudy *study, GString *out);
