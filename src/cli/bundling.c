#include "cli/bundling.h"

#include "base/os/output.h"

void ra_bundling_clear(RaBundling *bundling)
{
    g_free(bundling->folder);
    g_clear_pointer(&bundling->privacy, ra_privacy_free);
}

/* The topmost file or folder that writing the bundle would create. Its parent exists, so it can be
 * checked for being inside an input. */
static char *first_new_path(const char *bundle)
{
    char *new_path = g_build_filename(bundle, RA_BUNDLE_MANIFEST, NULL);
    char *parent = g_path_get_dirname(new_path);
    while (!g_file_test(parent, G_FILE_TEST_EXISTS) && !g_str_equal(parent, new_path)) {
        g_free(new_path);
        new_path = parent;
        parent = g_path_get_dirname(new_path);
    }
    g_free(parent);
    return new_path;
}

bool ra_bundling_check(const RaCommand *command, RaBundling *bundling, RaInputs *inputs,
                       GError **error)
{
    if (!bundling->folder)
        return !bundling->keeps_private ||
               ra_cli_usage_error(command, error, "--keep-private needs --bundle");
    if (!*bundling->folder || g_str_equal(bundling->folder, "-"))
        return ra_cli_usage_error(command, error, "--bundle takes the name of a folder");
    g_auto(GStrv) environment = g_get_environ();
    bundling->privacy = bundling->keeps_private ? NULL : ra_privacy_new(environment);
    inputs->keeps_secrets = bundling->keeps_private;
    g_autofree char *new_path = first_new_path(bundling->folder);
    return ra_inputs_protect(inputs, bundling->folder, error) &&
           ra_inputs_protect(inputs, new_path, error);
}

static bool check_reports_outside_bundle(const char *folder, const RaBundle *bundle,
                                         const RaOutputs *outputs, GError **error)
{
    for (guint i = 0; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        g_autofree char *in_bundle = g_build_filename(folder, file->name, NULL);
        for (char **path = outputs->paths; path && *path; path++)
            if (ra_output_same_file(in_bundle, *path))
                return ra_fail(
                    error,
                    "%s: is a part of the bundle, and would be overwritten. Write to another file",
                    *path);
    }
    return true;
}

bool ra_bundling_write(const RaBundling *bundling, RaBundle *packed, const RaOutputs *outputs,
                       GError **error)
{
    g_autoptr(RaBundle) bundle = packed;
    if (!bundle)
        return ra_fail_at(error, "%s", bundling->folder);
    if (!ra_bundle_write(bundle, bundling->folder, error) ||
        !check_reports_outside_bundle(bundling->folder, bundle, outputs, error))
        return false;
    g_autofree char *hidden = bundling->privacy ? ra_privacy_summary(bundling->privacy) : NULL;
    if (hidden && *hidden)
        ra_cli_message("%s: hid %s. Read its records before you publish them", bundling->folder,
                       hidden);
    return true;
}
