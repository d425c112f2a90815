#include "git/operands.h"

#include "base/os/folder.h"
#include "git/repository.h"

#include <string.h>

enum { MAX_LINKS = 8 };

static char *scratch;         /* the temporary folder, or NULL */
static GHashTable *revisions; /* the folder of each revision in it, with a last slash -> "REV:" */

/* The folder is named after the revision, because `compare` names systems after their paths. */
static const char *folder_for(const char *revision, GError **error)
{
    if (!scratch) {
        g_autofree char *made = g_dir_make_tmp("reproaudit-XXXXXX", error);
        if (!made)
            return NULL;
        scratch = g_canonicalize_filename(made, NULL);
        revisions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    g_autofree char *name = g_strdelimit(g_strdup(revision), "/", '-');
    g_autofree char *prefix = g_strconcat(revision, ":", NULL);
    char *folder = g_strdup_printf("%s/%s/", scratch, name);
    for (guint number = 2; g_hash_table_contains(revisions, folder) &&
                           !g_str_equal(g_hash_table_lookup(revisions, folder), prefix);
         number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/%s-%u/", scratch, name, number);
    }
    g_hash_table_replace(revisions, folder, g_steal_pointer(&prefix));
    return ra_folder_make(folder, error) ? folder : NULL;
}

/* `path` is absolute, and lies in `folder` unless it has left the repository. */
static bool check_out(const RaRepository *repository, const char *commit, const char *folder,
                      const char *path, guint links, GError **error)
{
    g_autofree char *with_slash = g_strconcat(path, "/", NULL);
    if (!g_str_has_prefix(with_slash, folder))
        return ra_fail(error, "the path leads out of the repository");
    const char *relative = g_str_equal(with_slash, folder) ? "" : path + strlen(folder);
    g_autofree char *object = g_strconcat(commit, ":", relative, NULL);
    if (!ra_git(ra_repository_place(repository), NULL, "rev-parse", "--verify", object, NULL))
        return ra_fail(error,
                       "that commit has no file or folder \"%s\". A path starts at the top of the "
                       "repository, unless it starts with ./",
                       relative);
    g_autofree char *index = g_build_filename(scratch, ".index", NULL);
    const RaGitPlace place = {folder, repository->git_folder, folder, index};
    bool ok =
        ra_git(place, error, "checkout", "--quiet", commit, "--", *relative ? relative : ".", NULL);
    ra_path_remove_all(index);
    g_autofree char *link = ok && links < MAX_LINKS ? g_file_read_link(path, NULL) : NULL;
    if (!link)
        return ok;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *target = g_canonicalize_filename(link, parent);
    return check_out(repository, commit, folder, target, links + 1, error);
}

bool ra_operand_check_out(char **path, GError **error)
{
    const char *colon = strchr(*path, ':');
    g_autoptr(RaRepository) repository =
        colon && colon > *path && !ra_path_exists(*path) ? ra_repository_open(NULL, NULL) : NULL;
    if (!repository)
        return true;
    g_autofree char *revision = g_strndup(*path, (gsize)(colon - *path));
    g_autofree char *commit = ra_repository_commit(repository, revision, error);
    if (!commit) {
        g_prefix_error(error, "%s: there is no such file, and ", *path);
        return false;
    }
    const char *folder = folder_for(revision, error);
    if (!folder)
        return false;
    const char *inner = colon + 1;
    bool starts_here = g_regex_match_simple("^\\.\\.?(/|$)", inner, G_REGEX_RAW, 0);
    g_autofree char *joined =
        g_strconcat(folder, starts_here ? repository->subfolder : "", inner, NULL);
    g_autofree char *copy = g_canonicalize_filename(joined, NULL);
    if (!check_out(repository, commit, folder, copy, 0, error))
        return ra_fail_at(error, "%s", *path);
    g_free(*path);
    *path = g_steal_pointer(&copy);
    return true;
}

static void restore_name(void *folder, void *prefix, void *message)
{
    g_string_replace(message, folder, prefix, 0);
}

void ra_operands_restore_names(GString *message)
{
    if (revisions)
        g_hash_table_foreach(revisions, restore_name, message);
}

void ra_operands_remove(void)
{
    if (scratch)
        ra_path_remove_all(scratch);
    g_clear_pointer(&scratch, g_free);
    g_clear_pointer(&revisions, g_hash_table_unref);
}
