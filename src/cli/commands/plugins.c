/* reproaudit plugins: lists the installed plugins, and says which of them do not work. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "launch/process/plugin_call.h"
#include "launch/process/plugin_search.h"

#define TIMEOUT_SECONDS 10

enum { NAME_WIDTH = 17 };

typedef struct {
    const char *name;
    const char *path;
    char *summary; /* or the error, if the plugin is broken */
    bool is_broken;
} Plugin;

static void clear_plugin(void *plugin)
{
    g_free(((Plugin *)plugin)->summary);
}

static Plugin ask_plugin(const RaSupervisor *supervisor, const char *name, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) capabilities =
        ra_ask_capabilities(supervisor, path, (RaProcess){.timeout = TIMEOUT_SECONDS}, &error);
    const char *summary = error ? error->message : ra_json_get_string(capabilities, "summary");
    return (Plugin){name, path, g_strdup(summary ? summary : ""), error != NULL};
}

/* A broken plugin's error already names its path. */
static bool shows_path(const Plugin *plugin)
{
    return !plugin->is_broken && !ra_plugin_is_shipped(plugin->path);
}

/* For scripts: an unwrapped line starts with each plugin's name, and other lines are indented. */
static void write_list(const void *result, GString *out)
{
    const GArray *plugins = result;
    for (guint i = 0; i < plugins->len; i++) {
        const Plugin *plugin = &g_array_index(plugins, Plugin, i);
        g_autofree char *line =
            g_strdup_printf("%-*s %s%s", NAME_WIDTH, plugin->name,
                            plugin->is_broken ? "Broken: " : "", plugin->summary);
        ra_text_append_visible(out, g_strchomp(line));
        if (shows_path(plugin)) {
            g_string_append_printf(out, "\n%*s ", NAME_WIDTH, "");
            ra_text_append_visible(out, plugin->path);
        }
        g_string_append_c(out, '\n');
    }
}

static RaBlock *build_page(const void *result, G_GNUC_UNUSED RaMedium medium)
{
    static const RaColumn columns[] = {{"plugin", RA_LEFT}, {"summary", RA_LEFT}, {0}};
    const GArray *plugins = result;
    RaBlock *page = ra_document_new("Plugins");
    RaPageTable *table = ra_add_table(page, columns);
    for (guint i = 0; i < plugins->len; i++) {
        const Plugin *plugin = &g_array_index(plugins, Plugin, i);
        ra_add_styled_cell(table, plugin->is_broken ? RA_BAD : RA_STRONG, plugin->name);
        ra_add_cell_printf(table, "%s%s", plugin->is_broken ? "Broken: " : "", plugin->summary);
        if (shows_path(plugin)) {
            ra_add_cell(table, "");
            ra_add_styled_cell(table, RA_FAINT, plugin->path);
        }
    }
    ra_add_paragraph(page,
                     "To use a plugin, give its name as a measurement's \"plugin\" in a plan.");
    return page;
}

static const RaReportType report_type = {.page = build_page, .plain_text = write_list};

static bool list_plugins(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(GStrv) operands = NULL;
    g_auto(RaOutputs) outputs = {.type = &report_type};
    const GOptionEntry flags[] = {RA_FORMAT_FLAG(&outputs, "text|md|html"), G_OPTION_ENTRY_NULL};
    if (!ra_cli_parse_flags(command, arguments, flags, &operands, error) ||
        !ra_outputs_check(&outputs, error))
        return false;
    if (operands[0])
        return ra_cli_usage_error(command, error, "plugins takes no operands");
    g_autoptr(RaSupervisor) supervisor = ra_supervisor_new(error);
    if (!supervisor)
        return false;
    g_autoptr(GTree) paths = ra_plugins_find(g_getenv("PATH"));
    g_autoptr(GArray) plugins = g_array_new(FALSE, FALSE, sizeof(Plugin));
    g_array_set_clear_func(plugins, clear_plugin);
    for (GTreeNode *node = g_tree_node_first(paths); node; node = g_tree_node_next(node)) {
        Plugin plugin = ask_plugin(supervisor, g_tree_node_key(node), g_tree_node_value(node));
        g_array_append_val(plugins, plugin);
    }
    return ra_outputs_write(&outputs, plugins, error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    return list_plugins(command, arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_plugins = {
    .name = "plugins",
    .operands = "",
    .summary = "List the plugins that a plan can use, from reproaudit's folder and PATH.",
    .examples = "  reproaudit plugins\n",
    .run = run,
};
