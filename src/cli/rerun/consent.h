/* Shows the reader of a bundle everything that a rerun would launch, and asks for consent. Even a
 * plugin's description of its commands would run under the bundle's variables, so this works from
 * the plan alone. */
#pragma once

#include "bundle/plan/workspace.h"

/* Appends the plan, the build, the scripts and the inputs. Nothing is shortened. */
void ra_describe_rerun(const RaPublishedPlan *published, const RaWorkspace *workspace,
                       GString *out);

/* Fails if a commit, a file or a hidden value is lacking, and says how to give it. */
bool ra_check_nothing_is_lacking(const RaPublishedPlan *published, const RaWorkspace *workspace,
                                 GError **error) RA_MUST_CHECK;

/* Asks at a terminal, and otherwise fails. */
bool ra_ask_for_consent(GError **error) RA_MUST_CHECK;
