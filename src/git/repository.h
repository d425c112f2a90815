/* Asks a repository about its commits. Nothing here changes it. */
#pragma once

#include "git/git.h"

/* For "%.*s": how much of a commit's hash people are shown. */
enum { RA_SHORT_HASH = 10 };

typedef struct {
    char *git_folder;    /* these three are absolute */
    char *common_folder; /* has the objects; a linked worktree shares it with the main one */
    char *top;           /* of the working tree; NULL in a bare repository */
    char *subfolder;     /* where it was opened, relative to `top`: "" or "tools/" */
} RaRepository;

/* The repository that contains `folder`, or the current folder for NULL. */
RaRepository *ra_repository_open(const char *folder, GError **error) RA_MUST_CHECK;
void ra_repository_free(RaRepository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaRepository, ra_repository_free)

/* For running git on the repository, without its working tree. */
RaGitPlace ra_repository_place(const RaRepository *repository);

/* The full hash of the commit that `revision` names. The caller frees it. */
char *ra_repository_commit(const RaRepository *repository, const char *revision,
                           GError **error) RA_MUST_CHECK;

/* Two full hashes. */
typedef struct {
    char *first;
    char *last;
} RaCommitRange;

void ra_commit_range_clear(RaCommitRange *range);

/* Reads A..B, or A...B, which starts at their merge base. An end that is left out is HEAD. */
bool ra_repository_range(const RaRepository *repository, const char *text, RaCommitRange *range,
                         GError **error) RA_MUST_CHECK;

/* The first line of the commit's message, as valid UTF-8. The caller frees it. */
char *ra_repository_subject(const RaRepository *repository, const char *commit);

/* The hashes of the commit's parents, in order and ended by NULL. The caller frees them. */
char **ra_repository_parents(const RaRepository *repository, const char *commit);

/* The last common ancestor, or NULL. The caller frees it. */
char *ra_repository_merge_base(const RaRepository *repository, const char *left, const char *right);

/* A commit counts as its own ancestor. */
bool ra_repository_is_ancestor(const RaRepository *repository, const char *ancestor,
                               const char *commit);

/* Whether `commit` is checked out, and tracked files differ from it. */
bool ra_repository_has_changes_on(const RaRepository *repository, const char *commit);

typedef enum {
    RA_OLDEST_FIRST,
    RA_MIDDLE_FIRST, /* by how evenly each commit divides the list, as git bisect chooses */
} RaCommitOrder;

/* The hashes of the commits that lead from one of `excluded` to `last`, without each of `excluded`
 * and their ancestors. The array owns them. */
GPtrArray *ra_repository_list(const RaRepository *repository, const char *last,
                              const GPtrArray *excluded, RaCommitOrder order,
                              GError **error) RA_MUST_CHECK;
