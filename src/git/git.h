/* Runs git as a program. */
#pragma once

#include "base/error.h"

/* Where git works. Whatever is NULL, git finds as it does in a shell. */
typedef struct {
    const char *folder;     /* where it starts */
    const char *git_folder; /* the repository */
    const char *work_tree;
    const char *index;
} RaGitPlace;

/* Runs git with the arguments up to NULL, and with no hooks. Returns its output without the last
 * line end, which the caller frees. The error has git's own message. */
char *ra_git_output(RaGitPlace place, GError **error, ...) G_GNUC_NULL_TERMINATED RA_MUST_CHECK;

/* The same for a list of arguments. */
char *ra_git_output_of(RaGitPlace place, const char *const *arguments,
                       GError **error) RA_MUST_CHECK;

/* The same for a command whose output does not matter. */
bool ra_git(RaGitPlace place, GError **error, ...) G_GNUC_NULL_TERMINATED RA_MUST_CHECK;

/* Unsets the variables by which a hook is told its repository. A build that inherited them would
 * work on the user's checkout in place of its own copy. */
void ra_git_unset_repository_variables(void);
