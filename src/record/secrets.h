/* Hides the secrets in runs, so that no report or record that is made from them shows one. */
#pragma once

#include "base/secrets/set.h"
#include "record/run.h"

/* Adds the secrets of a run's context, rows, names and failures to `set`. */
void ra_run_find_secrets(const RaRun *run, RaSecretSet *set);

/* Hides the secrets of `set` throughout a finished run. Fails rather than give two results one
 * name. */
bool ra_run_hide_secrets(RaRun *run, const RaSecretSet *set, GError **error) RA_MUST_CHECK;

/* Does both for runs that will be compared, so that a secret gets one placeholder in all of them.
 */
bool ra_runs_hide_secrets(RaRun *const *runs, guint count, GError **error) RA_MUST_CHECK;
