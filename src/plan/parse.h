/* Reads a plan file and checks its contents. */
#pragma once

#include "plan/plan.h"

/* Reads the file as JSON, and expands "~/" at the start of any string. Errors name the file. */
cJSON *ra_plan_load(const char *path, GError **error) RA_MUST_CHECK;

/* Takes ownership of `document`, even on failure. Errors name the key but not the file. */
RaPlan *ra_plan_parse(cJSON *document, const char *folder, GError **error) RA_MUST_CHECK;
