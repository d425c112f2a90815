#include "base/os/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

bool ra_folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           ra_fail(error, "%s: cannot make this folder: %s", path, g_strerror(errno));
}

bool ra_path_exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    (void)remove(path);
    return 0;
}

void ra_path_remove_all(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *ra_path_resolve(const char *folder, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

char *ra_path_within(const char *folder, const char *path)
{
    g_autofree char *outer = g_canonicalize_filename(folder, NULL);
    g_autofree char *inner = g_canonicalize_filename(path, NULL);
    size_t length = g_str_equal(outer, "/") ? 0 : strlen(outer);
    if (strncmp(inner, outer, length) != 0 || (inner[length] && inner[length] != '/'))
        return NULL;
    return g_strdup(inner + length + (inner[length] == '/'));
}

bool ra_path_is_within(const char *folder, const char *path)
{
    g_autofree char *rest = ra_path_within(folder, path);
    return rest;
}

bool ra_path_stays_inside(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    return !g_path_is_absolute(path) && !g_strv_contains((const char *const *)parts, "..");
}
