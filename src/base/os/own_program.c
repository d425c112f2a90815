#include "base/os/own_program.h"

#include <glib.h>

char *ra_installed_program_path(const char *name)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *on_path = executable ? NULL : g_find_program_in_path("reproaudit");
    g_autofree char *folder = g_path_get_dirname(executable ? executable : on_path ? on_path : "/");
    return g_build_filename(folder, name, NULL);
}
