/* Turns a plan into a gate between the copies of two commits. */
#pragma once

#include "base/json/json.h"

/* The base and the head, in that order, and then NULL. */
extern const char *const ra_gate_sides[];

/* Gives the plan a "gate" with a base and a head, in place of any "audit". */
bool ra_plan_make_gate(cJSON *document, GError **error) RA_MUST_CHECK;

/* The base or head of such a plan. */
cJSON *ra_plan_side(cJSON *document, guint side);

/* Makes a side start in `folder`, and record `commit`. */
void ra_plan_set_revision(cJSON *document, guint side, const char *commit, const char *folder);

/* Models and data are rarely committed. So a relative path that is in neither side's folder is made
 * absolute if it is in `plan_folder`. Programs in `checkout`, which may be NULL, are never taken:
 * they are an old build, which both sides would run. Returns the paths as the plan had them. */
GPtrArray *ra_plan_share_untracked_files(cJSON *document, const char *plan_folder,
                                         const char *checkout);
