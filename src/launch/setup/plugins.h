/* Finds each task's plugin and asks it to describe the task, which also checks the settings. */
#pragma once

#include "launch/study.h"

/* Launches no measurement, and writes nothing in the output folder. */
bool ra_study_find_plugins(const RaStudy *study, GError **error) RA_MUST_CHECK;

/* Asks the plugin to describe `task`, and replaces any earlier description. */
bool ra_study_describe(const RaStudy *study, RaTask *task, GError **error) RA_MUST_CHECK;
