#include "git/repository.h"

#include <stdlib.h>
#include <string.h>

RaRepository *ra_repository_open(const char *folder, GError **error)
{
    const RaGitPlace place = {.folder = folder};
    g_autoptr(RaRepository) repository = g_new0(RaRepository, 1);
    repository->git_folder = ra_git_output(place, error, "rev-parse", "--absolute-git-dir", NULL);
    if (!repository->git_folder)
        return NULL;
    repository->common_folder = ra_git_output(ra_repository_place(repository), error, "rev-parse",
                                              "--git-common-dir", NULL);
    if (!repository->common_folder)
        return NULL;
    repository->subfolder = ra_git_output(place, error, "rev-parse", "--show-prefix", NULL);
    repository->top = ra_git_output(place, NULL, "rev-parse", "--show-toplevel", NULL);
    return repository->subfolder ? g_steal_pointer(&repository) : NULL;
}

void ra_repository_free(RaRepository *repository)
{
    g_free(repository->git_folder);
    g_free(repository->common_folder);
    g_free(repository->top);
    g_free(repository->subfolder);
    g_free(repository);
}

RaGitPlace ra_repository_place(const RaRepository *repository)
{
    return (RaGitPlace){.git_folder = repository->git_folder};
}

static bool is_shallow(const RaRepository *repository)
{
    g_autofree char *path = g_build_filename(repository->common_folder, "shallow", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *advice_on_missing_history(const RaRepository *repository)
{
    return is_shallow(repository) ? "This clone is shallow. Run git fetch --unshallow"
                                  : "Check the name, or fetch it";
}

char *ra_repository_commit(const RaRepository *repository, const char *revision, GError **error)
{
    g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
    /* git would take a leading dash for a flag, and a leading caret for "not". */
    char *commit = strchr("-^", *revision)
                       ? NULL
                       : ra_git_output(ra_repository_place(repository), NULL, "rev-parse",
                                       "--verify", "--quiet", peeled, NULL);
    if (!commit)
        ra_fail(error, "the repository has no commit \"%s\". %s", revision,
                advice_on_missing_history(repository));
    return commit;
}

void ra_commit_range_clear(RaCommitRange *range)
{
    g_free(range->first);
    g_free(range->last);
}

bool ra_repository_range(const RaRepository *repository, const char *text, RaCommitRange *range,
                         GError **error)
{
    bool starts_at_merge_base = strstr(text, "...");
    g_auto(GStrv) ends = g_strsplit(text, starts_at_merge_base ? "..." : "..", -1);
    if (g_strv_length(ends) != 2)
        return ra_fail(error, "expected two revisions, as in main..HEAD, found \"%s\"", text);
    if (!(range->first = ra_repository_commit(repository, *ends[0] ? ends[0] : "HEAD", error)) ||
        !(range->last = ra_repository_commit(repository, *ends[1] ? ends[1] : "HEAD", error)))
        return false;
    if (!starts_at_merge_base)
        return true;
    g_autofree char *first = range->first;
    range->first = ra_repository_merge_base(repository, first, range->last);
    return range->first || ra_fail(error, "%s: the two commits have no common ancestor. %s", text,
                                   advice_on_missing_history(repository));
}

char *ra_repository_subject(const RaRepository *repository, const char *commit)
{
    g_autofree char *subject = ra_git_output(ra_repository_place(repository), NULL, "log", "-1",
                                             "--encoding=UTF-8", "--format=%s", commit, "--", NULL);
    return g_utf8_make_valid(subject ? subject : "", -1);
}

char **ra_repository_parents(const RaRepository *repository, const char *commit)
{
    g_autofree char *revision = g_strconcat(commit, "^@", NULL);
    g_autofree char *lines =
        ra_git_output(ra_repository_place(repository), NULL, "rev-parse", revision, NULL);
    return g_strsplit(lines ? lines : "", "\n", -1);
}

char *ra_repository_merge_base(const RaRepository *repository, const char *left, const char *right)
{
    return ra_git_output(ra_repository_place(repository), NULL, "merge-base", left, right, NULL);
}

bool ra_repository_is_ancestor(const RaRepository *repository, const char *ancestor,
                               const char *commit)
{
    return ra_git(ra_repository_place(repository), NULL, "merge-base", "--is-ancestor", ancestor,
                  commit, NULL);
}

bool ra_repository_has_changes_on(const RaRepository *repository, const char *commit)
{
    g_autofree char *head = ra_repository_commit(repository, "HEAD", NULL);
    if (!repository->top || g_strcmp0(head, commit) != 0)
        return false;
    const RaGitPlace place = {repository->top, repository->git_folder, repository->top, NULL};
    g_autofree char *changes =
        ra_git_output(place, NULL, "status", "--porcelain", "--untracked-files=no", NULL);
    return changes && *changes;
}

GPtrArray *ra_repository_list(const RaRepository *repository, const char *last,
                              const GPtrArray *excluded, RaCommitOrder order, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "rev-list", "--ancestry-path", NULL);
    if (order == RA_MIDDLE_FIRST)
        g_strv_builder_add(builder, "--bisect-all");
    else
        g_strv_builder_add_many(builder, "--topo-order", "--reverse", NULL);
    g_strv_builder_add_many(builder, last, "--not", NULL);
    for (guint i = 0; i < excluded->len; i++)
        g_strv_builder_add(builder, excluded->pdata[i]);
    g_strv_builder_add(builder, "--");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *output =
        ra_git_output_of(ra_repository_place(repository), (const char *const *)arguments, error);
    if (!output)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    GPtrArray *commits = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++)
        g_ptr_array_add(commits, g_strndup(*line, strcspn(*line, " ")));
    return commits;
}
