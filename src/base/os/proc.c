#include "base/os/proc.h"

#include <stdbool.h>
#include <string.h>

static pid_t take_id(char **cursor)
{
    return (pid_t)g_ascii_strtoll(*cursor, cursor, 10);
}

/* /proc/ID/stat reads "ID (NAME) STATE PARENT GROUP SESSION ...". NAME may contain spaces and
 * parentheses, so the fields are counted from the last ")". */
static bool parse_stat(char *line, RaProcEntry *entry)
{
    char *name_end = strrchr(line, ')');
    if (!name_end || strlen(name_end) <= strlen(") S "))
        return false;
    char *cursor = name_end + strlen(") S ");
    entry->id = take_id(&line);
    entry->parent = take_id(&cursor);
    entry->group = take_id(&cursor);
    entry->session = take_id(&cursor);
    return true;
}

GArray *ra_proc_list(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(RaProcEntry));
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_ascii_isdigit(*name))
            continue;
        g_autofree char *path = g_build_filename("/proc", name, "stat", NULL);
        g_autofree char *line = NULL;
        RaProcEntry entry;
        if (g_file_get_contents(path, &line, NULL, NULL) && parse_stat(line, &entry))
            g_array_append_val(entries, entry);
    }
    return entries;
}
