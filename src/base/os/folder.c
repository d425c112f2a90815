#include "base/os/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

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
