/* Finds the plugin executables on this machine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Maps each plugin's name to its absolute path. Searches reproaudit's own folder first, then
 * `search_path`, which has the form of PATH and may be NULL. The caller frees the tree. */
GTree *ra_plugins_find(const char *search_path);

/* Whether the executable `plugin` is in reproaudit's own folder. */
bool ra_plugin_is_shipped(const char *plugin);
