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

/* Gives both sides the files in `plan_folder` that the plan names by a relative path, and that
 * neither revision has. Returns those paths.
 *
 * The path of a model or of data is made absolute. A script in `checkout`, which may be NULL, is
 * copied into each side's folder: in its own place it would load the checkout's code. Other
 * programs there are never taken, because they are an old build that both sides would run. */
GPtrArray *ra_plan_share_untracked_files(cJSON *document, const char *plan_folder,
                                         const char *checkout, GError **error) RA_MUST_CHECK;

/* Whether the file at `path` is such a copy of a script, and not the revision's own. */
bool ra_is_copied_script(const char *path);
