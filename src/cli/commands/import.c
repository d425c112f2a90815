#include "base/os/output.h"
#include "cli/cli.h"
#include "formats/record/record.h"

static bool import(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(RaInputs) inputs = {0};
    g_autofree char *output = NULL;
    const GOptionEntry flags[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the record to FILE", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse(command, arguments, flags, &inputs, error))
        return false;
    if (!inputs.paths[0])
        return ra_cli_usage_error(command, error, "import needs a file");
    if (output && !ra_inputs_protect(&inputs, output, error))
        return false;

    g_autoptr(RaRun) whole = ra_inputs_load_together(&inputs, error);
    if (!whole)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    ra_record_write(whole, text);
    return ra_output_write(output ? output : "-", text, error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    return import(command, arguments, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

const RaCommand ra_command_import = {
    .name = "import",
    .operands = "FILE...",
    .summary = "Print result files, or a directory of them, as one run record.",
    .examples = "  reproaudit import results.json -o r1.json\n"
                "  reproaudit import bench.csv ppl.log -o r1.json\n"
                "  reproaudit import sweep.csv --key size\n",
    .run = run,
};
