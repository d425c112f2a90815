#include "readers/folder/own_folders.h"

static bool folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool ra_folder_is_bundle(const char *path)
{
    return folder_has(path, "records") && folder_has(path, "verdict.json") &&
           (folder_has(path, "bundle.json") || folder_has(path, "SHA256SUMS"));
}

bool ra_folder_is_study(const char *path)
{
    return folder_has(path, "journal.jsonl") && folder_has(path, "launches");
}

char *ra_folder_resolve(const char *path, GError **error)
{
    if (ra_folder_is_bundle(path)) {
        g_autofree char *records = g_build_filename(path, "records", NULL);
        ra_fail(error,
                "%s: this is a bundle, and not a run. Name one of the files in %s, or check the "
                "bundle with reproaudit verify",
                path, records);
        return NULL;
    }
    if (!ra_folder_is_study(path))
        return g_strdup(path);
    if (folder_has(path, "r1.json") && !folder_has(path, "r2.json"))
        return g_build_filename(path, "r1.json", NULL);
    ra_fail(error, "%s: this is the output folder of reproaudit run. %s", path,
            folder_has(path, "r1.json") ? "Name one of its records, such as r1.json"
            : folder_has(path, "base.json")
                ? "Name one of its records, base.json or head.json"
                : "The run has not finished. Continue it with --resume");
    return NULL;
}
