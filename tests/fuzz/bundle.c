/* Bytes as what a stranger's bundle holds: its manifest, its sums, a record, and each report. */
#include "target.h"

#include "bundle/compare.h"
#include "bundle/manifest.h"
#include "bundle/privacy.h"
#include "bundle/sums.h"

static void compare(const char *name, const char *published, const char *computed)
{
    g_autoptr(GString) text = g_string_new(computed);
    const RaBundleFile file = {(char *)name, text};
    g_autoptr(GPtrArray) mismatches = g_ptr_array_new_with_free_func(g_free);
    ra_bundle_compare(&file, published, false, mismatches);
    g_assert((mismatches->len == 0) == g_str_equal(published, computed));
    ra_bundle_compare(&file, published, true, mismatches);
}

static void hide(const char *text)
{
    g_autoptr(cJSON) document = ra_json_parse(text, 1, NULL);
    if (!document)
        return;
    g_autoptr(RaPrivacy) privacy =
        ra_privacy_new((char *[]){"HOME=/srv/a", "A_KEY=12345678", NULL});
    ra_privacy_hide(privacy, document);
    g_autofree char *hidden = cJSON_PrintUnformatted(document);
    g_assert(g_utf8_validate(hidden, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!g_utf8_validate_len((const char *)data, size, NULL)) /* as reading a file checks */
        return 0;
    g_autofree char *text = g_strndup((const char *)data, size);
    text = text ? text : g_strdup("");
    g_autoptr(RaBundleManifest) manifest = ra_bundle_manifest_parse(text, NULL);
    if (manifest)
        g_free(ra_bundle_manifest_command(manifest));
    g_autoptr(GTree) sums = ra_sums_parse(text, NULL);
    g_assert(!sums || g_tree_nnodes(sums) > 0);
    hide(text);
    compare(RA_BUNDLE_VERDICT, text,
            "{\"reason\": \"1 of 2\", \"quantities\": [{\"name\": \"a\"}]}");
    compare("analysis.md", text, "**pass** é 2%\n| a |\n|---|\n| 1 |\n");
    compare("report.html", text, "<style>\n1\n</style>\n<tr><td>é</td><td>1</td></tr>\n");
    return 0;
}
