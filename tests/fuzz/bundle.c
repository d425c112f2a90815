/* Fuzzes everything that is read from a stranger's bundle: the manifest, the sums and each report.
 * It also fuzzes the hiding of names and secrets. */
#include "target.h"

#include "bundle/privacy.h"
#include "bundle/sums.h"
#include "bundle/verify/compare.h"

static RaBundle *new_gate_bundle(void)
{
    RaBundle *bundle = ra_bundle_new(ra_bundle_manifest_parse(
        "{\"schema\": \"" RA_BUNDLE_SCHEMA "\", \"version\": \"1\", \"command\": \"gate\","
        " \"records\": [\"records/base.json\", \"records/head.json\"]}",
        NULL));
    g_string_append(ra_bundle_add(bundle, "records/base.json"),
                    "{\"schema\": \"reproaudit.run/1\", \"results\": {\"a\": 1, \"tps\": 50}}");
    g_string_append(ra_bundle_add(bundle, "records/head.json"),
                    "{\"schema\": \"reproaudit.run/1\", \"results\": {\"a\": 2, \"tps\": 50}}");
    bool ok = ra_bundle_compute(bundle, NULL);
    g_assert(ok);
    return bundle;
}

static void compare_as_each_report(const RaBundle *bundle, const char *text)
{
    g_autoptr(RaExpected) expected = ra_expected_new(bundle->verdict);
    g_autoptr(RaExpected) published = ra_expected_as_published(bundle->verdict, text);
    g_autoptr(GPtrArray) mismatches = g_ptr_array_new_with_free_func(g_free);
    const RaBundleFile *last_file = bundle->files->pdata[bundle->files->len - 1];
    ra_compare_bytes(last_file, text, mismatches);
    g_assert((mismatches->len == 0) == g_str_equal(text, last_file->text->str));
    for (guint i = 0; ra_comparable_report(i); i++)
        ra_compare_report(published ? published : expected, ra_comparable_report(i), text,
                          mismatches);
    ra_compare_source_sums(bundle, text, mismatches);
}

static void hide_private_values(const char *text)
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
    static RaBundle *bundle;
    bundle = bundle ? bundle : new_gate_bundle();
    if (!g_utf8_validate_len((const char *)data, size, NULL)) /* reading a file checks this */
        return 0;
    g_autofree char *text = g_strndup((const char *)data, size);
    text = text ? text : g_strdup("");
    g_autoptr(RaBundleManifest) manifest = ra_bundle_manifest_parse(text, NULL);
    if (manifest)
        g_free(ra_bundle_manifest_command(manifest));
    g_autoptr(GTree) sums = ra_sums_parse(text, NULL);
    g_assert(!sums || g_tree_nnodes(sums) > 0);
    hide_private_values(text);
    compare_as_each_report(bundle, text);
    return 0;
}
