#include "launch/process/plugin_search.h"

#include "base/os/own_program.h"
#include "plugins/protocol.h"

#include <string.h>

bool ra_plugin_is_shipped(const char *plugin)
{
    g_autofree char *own_folder = ra_installed_program_path("");
    g_autofree char *folder = g_path_get_dirname(plugin);
    return g_str_equal(own_folder, folder);
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

static void add_plugins_in(const char *folder, GTree *plugins)
{
    g_autoptr(GDir) listing = *folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *file; listing && (file = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(file, RA_PLUGIN_PREFIX))
            continue;
        const char *name = file + strlen(RA_PLUGIN_PREFIX);
        g_autofree char *path = g_build_filename(folder, file, NULL);
        if (!g_tree_lookup(plugins, name) && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            g_tree_insert(plugins, g_strdup(name), g_canonicalize_filename(path, NULL));
    }
}

GTree *ra_plugins_find(const char *search_path)
{
    GTree *plugins = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_autofree char *own_folder = ra_installed_program_path("");
    add_plugins_in(own_folder, plugins);
    g_auto(GStrv) folders = g_strsplit(search_path ? search_path : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        add_plugins_in(*folder, plugins);
    return plugins;
}
