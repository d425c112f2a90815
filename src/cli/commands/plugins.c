#include "base/os/output.h"
#include "base/text.h"
#include "cli/cli.h"
#include "launch/process/plugin_call.h"

#define ANSWER_SECONDS 10

static void append_plugin(const RaSupervisor *supervisor, const char *name, const char *path,
                          GString *out)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) capabilities =
        ra_exchange_capabilities(supervisor, path, (RaProcess){.timeout = ANSWER_SECONDS}, &error);
    const char *summary = ra_json_get_string(capabilities, "summary");
    g_autofree char *line = error ? g_strdup_printf("%-17s Broken: %s", name, error->message)
                                  : g_strdup_printf("%-17s %s", name, summary ? summary : "");
    ra_text_append_visible(out, g_strchomp(line));
    if (!error && !ra_plugin_is_shipped(path)) {
        g_string_append_printf(out, "\n%18s", "");
        ra_text_append_visible(out, path);
    }
    g_string_append_c(out, '\n');
}

static bool list_plugins(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(GStrv) operands = NULL;
    if (!ra_cli_parse_flags(command, arguments, (GOptionEntry[]){G_OPTION_ENTRY_NULL}, &operands,
                            error))
        return false;
    if (operands[0])
        return ra_cli_usage_error(command, error, "plugins takes no operands");
    g_autoptr(RaSupervisor) supervisor = ra_supervisor_new(error);
    if (!supervisor)
        return false;
    g_autoptr(GTree) plugins = ra_plugins_find(g_getenv("PATH"));
    g_autoptr(GString) out = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(plugins); node; node = g_tree_node_next(node))
        append_plugin(supervisor, g_tree_node_key(node), g_tree_node_value(node), out);
    return ra_output_write("-", out, error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    return list_plugins(command, arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_plugins = {
    .name = "plugins",
    .operands = "",
    .summary = "List the plugins that a plan can use: those beside this program, and on PATH.",
    .examples = "  reproaudit plugins\n",
    .run = run,
};
