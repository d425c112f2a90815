/* Makes a copy of one commit that can be built. `git worktree` would register the copy in the
 * user's repository, so the copy is a repository of its own that borrows the user's objects. */
#pragma once

#include "git/repository.h"

/* Checks out `commit` and its submodules in `folder`, which must be absolute, and new or empty. */
bool ra_repository_copy(const RaRepository *repository, const char *commit, const char *folder,
                        GError **error) RA_MUST_CHECK;
