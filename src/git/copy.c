#include "git/copy.h"

#include "base/os/folder.h"

#include <string.h>

static bool write_git_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".git", name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return ra_folder_make(parent, error) &&
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Builds often ask git for their version, so the copy gets the history and the tags. */
static bool share_history(const RaRepository *repository, const char *folder, GError **error)
{
    g_autofree char *objects = g_strconcat(repository->common_folder, "/objects\n", NULL);
    g_autofree char *shallow_path = g_build_filename(repository->common_folder, "shallow", NULL);
    g_autofree char *shallow = NULL;
    if (!write_git_file(folder, "objects/info/alternates", objects, error) ||
        (g_file_get_contents(shallow_path, &shallow, NULL, NULL) &&
         !write_git_file(folder, "shallow", shallow, error)))
        return false;
    /* A partial clone may refuse this, and most builds can do without tags. */
    (void)!ra_git((RaGitPlace){.folder = folder}, NULL, "-c", "gc.auto=0", "fetch", "--quiet",
                  "--no-recurse-submodules", repository->git_folder, "refs/tags/*:refs/tags/*",
                  NULL);
    return true;
}

/* A submodule's URL may be relative to that of the origin. */
static bool set_origin(const RaRepository *repository, const char *folder, GError **error)
{
    g_autofree char *url =
        ra_git_output(ra_repository_place(repository), NULL, "config", "remote.origin.url", NULL);
    const char *own_path = repository->top ? repository->top : repository->git_folder;
    return ra_git((RaGitPlace){.folder = folder}, error, "config", "remote.origin.url",
                  url ? url : own_path, NULL);
}

/* The user's repository writes the files, because it has the Git LFS files and the filters, and can
 * fetch what a partial clone lacks. It gets the copy's index, so its own stays as it is. */
static bool check_out(const RaRepository *repository, const char *commit, const char *folder,
                      GError **error)
{
    g_autofree char *index = g_build_filename(folder, ".git", "index", NULL);
    const RaGitPlace place = {folder, repository->git_folder, folder, index};
    return ra_git(place, error, "read-tree", "--reset", "-u", commit, NULL) &&
           ra_git((RaGitPlace){.folder = folder}, error, "update-ref", "--no-deref", "HEAD", commit,
                  NULL);
}

/* The user's clone of a submodule, if it has `commit`; or NULL. */
static RaRepository *find_submodule(const RaRepository *repository, const char *name,
                                    const char *path, const char *commit)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    if (repository->top)
        g_ptr_array_add(folders, g_build_filename(repository->top, path, NULL));
    g_ptr_array_add(folders, g_build_filename(repository->git_folder, "modules", name, NULL));
    g_ptr_array_add(folders, g_build_filename(repository->common_folder, "modules", name, NULL));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(RaRepository) clone = ra_repository_open(folders->pdata[i], NULL);
        g_autofree char *found = clone ? ra_repository_commit(clone, commit, NULL) : NULL;
        if (found)
            return g_steal_pointer(&clone);
    }
    return NULL;
}

static bool copy_submodule(const RaRepository *repository, const char *name, const char *path,
                           const char *folder, GError **error)
{
    static const char gitlink[] = "160000 ";
    const RaGitPlace copy = {.folder = folder};
    g_autofree char *entry = ra_git_output(copy, NULL, "ls-files", "--stage", "--", path, NULL);
    if (!entry || !g_str_has_prefix(entry, gitlink)) /* .gitmodules may list a removed one */
        return true;
    const char *hash = entry + strlen(gitlink);
    g_autofree char *commit = g_strndup(hash, strcspn(hash, " "));
    g_autofree char *target = g_build_filename(folder, path, NULL);
    g_autoptr(RaRepository) clone = find_submodule(repository, name, path, commit);
    bool ok = clone ? ra_repository_copy(clone, commit, target, error)
                    : ra_git(copy, error, "submodule", "--quiet", "update", "--init", "--checkout",
                             "--recursive", "--", path, NULL);
    return ok || ra_fail_at(error, "submodule %s", path);
}

static bool copy_submodules(const RaRepository *repository, const char *folder, GError **error)
{
    g_autofree char *listing =
        ra_git_output((RaGitPlace){.folder = folder}, NULL, "config", "--file", ".gitmodules",
                      "--get-regexp", "^submodule\\..*\\.path$", NULL);
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) name_and_path = g_strsplit(*line, ".path ", 2);
        if (g_strv_length(name_and_path) == 2 && g_str_has_prefix(name_and_path[0], "submodule.") &&
            !copy_submodule(repository, strchr(name_and_path[0], '.') + 1, name_and_path[1], folder,
                            error))
            return false;
    }
    return true;
}

bool ra_repository_copy(const RaRepository *repository, const char *commit, const char *folder,
                        GError **error)
{
    const size_t sha256_digits = 64;
    const char *format = strlen(commit) == sha256_digits ? "--object-format=sha256" : NULL;
    return ra_folder_make(folder, error) &&
           ra_git((RaGitPlace){.folder = folder}, error, "init", "--quiet", "--template=", format,
                  NULL) &&
           share_history(repository, folder, error) && set_origin(repository, folder, error) &&
           check_out(repository, commit, folder, error) &&
           copy_submodules(repository, folder, error);
}
