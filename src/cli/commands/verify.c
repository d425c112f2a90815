#include "bundle/verify.h"
#include "base/os/output.h"
#include "base/text.h"
#include "cli/cli.h"

static void append_list(GString *out, const GPtrArray *lines, const char *bullet)
{
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(out, "%s%s", i == 0 ? "\n" : "", bullet);
        ra_text_append_visible(out, lines->pdata[i]);
        g_string_append_c(out, '\n');
    }
}

static void write_result(const RaVerification *result, GString *out)
{
    if (result->mismatches->len == 0)
        g_string_append_printf(out, "verified: the records give %s, and all %u files agree.\n",
                               result->decision, result->file_count);
    else if (result->decision)
        g_string_append_printf(out, "mismatch: the records give %s, and not every file agrees.\n",
                               result->decision);
    else
        g_string_append(out, "mismatch: the verdict cannot be computed from this bundle.\n");
    append_list(out, result->mismatches, "- ");
    append_list(out, result->notes, "");
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(GStrv) folders = NULL;
    const GOptionEntry flags[] = {G_OPTION_ENTRY_NULL};
    if (!ra_cli_parse_flags(command, arguments, flags, &folders, error))
        return RA_EXIT_ERROR;
    if (g_strv_length(folders) != 1) {
        ra_cli_usage_error(command, error, "verify needs the folder of one bundle");
        return RA_EXIT_ERROR;
    }
    g_autoptr(RaVerification) result = ra_bundle_verify(folders[0], error);
    if (!result)
        return RA_EXIT_ERROR;
    g_autoptr(GString) out = g_string_new(NULL);
    write_result(result, out);
    if (!ra_output_write("-", out, error))
        return RA_EXIT_ERROR;
    return result->mismatches->len == 0 ? RA_EXIT_OK : RA_EXIT_CHANGED;
}

const RaCommand ra_command_verify = {
    .name = "verify",
    .operands = "DIR",
    .summary = "Recompute a published bundle, and say what differs.",
    .examples = "  reproaudit verify downloaded-dataset/audit\n",
    .run = run,
};
