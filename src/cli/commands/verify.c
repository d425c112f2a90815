/* reproaudit verify: checks a published bundle against its own records. */
#include "base/os/output.h"
#include "bundle/sums.h"
#include "bundle/verify/page.h"
#include "cli/comparing.h"
#include "cli/verdict_output.h"

#include <stdlib.h>

static RaBlock *verification_page(const void *result, G_GNUC_UNUSED RaMedium medium)
{
    return ra_verification_page(result);
}

static const RaReportType verification_report = {.page = verification_page,
                                                 .pipe_format = RA_OUTPUT_TEXT};

/* An absolute path with the links in its folder resolved. The file itself need not exist. */
static char *resolve_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *resolved = realpath(folder, NULL);
    return g_build_filename(resolved ? resolved : folder, name, NULL);
}

static bool check_is_not_file(const char *output, const char *folder, const char *name,
                              GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *resolved_path = resolve_folder(path);
    g_autofree char *resolved_output = resolve_folder(output);
    if (ra_output_same_file(path, output) || g_str_equal(resolved_path, resolved_output))
        return ra_fail(error, "%s: is a part of the bundle. Write the report to another file",
                       output);
    return true;
}

/* An absent report counts as a part, because adding it would make the bundle fail to verify. */
static bool check_is_outside_bundle(const char *output, const char *folder,
                                    const RaVerification *result, GError **error)
{
    const GPtrArray *lists[] = {result->files, result->absent_files};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; j < lists[i]->len; j++)
            if (!check_is_not_file(output, folder, lists[i]->pdata[j], error))
                return false;
    return check_is_not_file(output, folder, RA_BUNDLE_SUMS, error);
}

static bool write_report(const RaBundle *bundle, const char *path, GError **error)
{
    return bundle->comparison
               ? ra_outputs_write_file(&ra_comparison_report, path, bundle->comparison, error)
               : ra_outputs_write_file(&ra_verdict_report, path, bundle->verdict, error);
}

static bool write_reports(char **paths, const char *folder, const RaVerification *result,
                          GError **error)
{
    for (char **path = paths; *path; path++)
        if (!check_is_outside_bundle(*path, folder, result, error))
            return false;
    for (char **path = paths; *path; path++) {
        if (!result->bundle)
            ra_cli_message("%s: not written, because the verdict cannot be computed", *path);
        else if (!write_report(result->bundle, *path, error))
            return false;
    }
    return true;
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(GStrv) folders = NULL;
    g_auto(GStrv) report_paths = NULL;
    g_auto(RaOutputs) outputs = {.type = &verification_report};
    const GOptionEntry flags[] = {
        RA_FORMAT_FLAG(&outputs, "text|md|html"),
        {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &report_paths,
         "Write the recomputed report, in the format of FILE's extension", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_flags(command, arguments, flags, &folders, error) ||
        !ra_outputs_check(&outputs, error))
        return RA_EXIT_ERROR;
    if (g_strv_length(folders) != 1) {
        ra_cli_usage_error(command, error, "verify needs the folder of one bundle");
        return RA_EXIT_ERROR;
    }
    g_autoptr(RaVerification) result = ra_bundle_verify(folders[0], error);
    if (!result || (report_paths && !write_reports(report_paths, folders[0], result, error)) ||
        !ra_outputs_write(&outputs, result, error))
        return RA_EXIT_ERROR;
    return result->status == RA_VERIFIED ? RA_EXIT_OK : RA_EXIT_CHANGED;
}

const RaCommand ra_command_verify = {
    .name = "verify",
    .operands = "DIR",
    .summary = "Recompute a published bundle, and report what differs.",
    .examples = "  reproaudit verify downloaded-dataset/audit\n"
                "  reproaudit verify downloaded-dataset/audit -o recomputed.html\n",
    .run = run,
};
