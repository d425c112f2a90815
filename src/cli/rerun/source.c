#include "cli/rerun/source.h"

#include "base/digest.h"
#include "base/os/folder.h"

#include <string.h>

/* Marks an output folder as that of a rerun. It has the sum of the bundle's analysis.md, which has
 * the sums of all the sources. */
#define MARK_NAME "published.sha256"

void ra_rerun_source_clear(RaRerunSource *source)
{
    g_clear_pointer(&source->workspace, ra_workspace_free);
    g_clear_pointer(&source->located, g_array_unref);
    g_clear_pointer(&source->published, ra_published_plan_free);
    g_clear_pointer(&source->verification, ra_verification_free);
}

static cJSON *parse_file(const RaBundle *bundle, const char *name, GError **error)
{
    cJSON *document = ra_json_parse(ra_bundle_text(bundle, name)->str, RA_FIRST_LINE, error);
    if (!document)
        ra_fail_at(error, "%s", name);
    return document;
}

static bool read_plan(RaRerunSource *source, GError **error)
{
    const RaVerification *verification = source->verification;
    if (verification->status == RA_VERIFY_MISMATCH || !verification->bundle)
        return ra_fail(
            error, "the bundle has been changed or damaged: %s. reproaudit verify lists everything",
            (const char *)verification->mismatches->pdata[0]);
    if (!verification->bundle->manifest->has_plan)
        return ra_fail(error,
                       "the bundle has results but no plan, so it can be verified but not rerun. "
                       "Only run --bundle publishes the plan");
    g_autoptr(cJSON) plan = parse_file(verification->bundle, RA_BUNDLE_PLAN, error);
    cJSON *inputs = plan ? parse_file(verification->bundle, RA_BUNDLE_INPUTS, error) : NULL;
    source->published =
        inputs ? ra_published_plan_new(g_steal_pointer(&plan), inputs, error) : NULL;
    return source->published;
}

static bool is_used(const RaPublishedPlan *published, char *mapping)
{
    const RaSearch alone = {.mappings = (char *[]){mapping, NULL}};
    for (guint i = 0; i < published->inputs->len; i++) {
        g_autofree char *mapped = ra_search_mapped_path(
            &alone, g_array_index(published->inputs, RaPublishedInput, i).path);
        if (mapped)
            return true;
    }
    for (guint i = 0; i < published->placeholders->len; i++)
        if (ra_search_mapping(&alone, published->placeholders->pdata[i]))
            return true;
    return false;
}

static bool check_search(const RaPublishedPlan *published, const RaSearch *search, GError **error)
{
    for (char **folder = search->folders; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return ra_fail(error, "--search: %s: there is no such folder", *folder);
    for (char **mapping = search->mappings; mapping && *mapping; mapping++)
        if (!is_used(published, *mapping))
            return ra_fail(error,
                           "--map: \"%.*s\" is no path or placeholder of the bundle. Write "
                           "PUBLISHED=YOURS; --dry-run lists the names",
                           (int)strcspn(*mapping, "="), *mapping);
    return true;
}

bool ra_rerun_source_open(RaRerunSource *source, const RaSearch *search, const char *output,
                          GError **error)
{
    source->verification = ra_bundle_verify(search->bundle, error);
    if (!source->verification)
        return false;
    if (!read_plan(source, error))
        return ra_fail_at(error, "%s", search->bundle);
    if (!check_search(source->published, search, error))
        return false;
    source->located = ra_locate_inputs(source->published, search);
    source->workspace = ra_workspace_new(source->published, source->located, search, output);
    return true;
}

static bool claim_folder(const RaBundle *bundle, const char *output, GError **error)
{
    const GString *analysis = ra_bundle_text(bundle, RA_BUNDLE_ANALYSIS);
    g_autofree char *digest = ra_digest_sha256(analysis->str, analysis->len);
    g_autofree char *path = g_build_filename(output, MARK_NAME, NULL);
    g_autofree char *present = NULL;
    if (g_file_get_contents(path, &present, NULL, NULL) && g_str_equal(present, digest))
        return true;
    g_autoptr(GDir) listing = ra_folder_make(output, error) ? g_dir_open(output, 0, error) : NULL;
    if (listing && g_dir_read_name(listing))
        return ra_fail(error, "%s: the folder is not empty. Give --out a new folder", output);
    return listing && g_file_set_contents(path, digest, -1, error);
}

bool ra_rerun_source_unpack(const RaRerunSource *source, const char *output, GError **error)
{
    const RaBundle *bundle = source->verification->bundle;
    return claim_folder(bundle, output, error) &&
           ra_workspace_write(source->workspace, ra_bundle_text(bundle, RA_BUNDLE_POLICY), error);
}
