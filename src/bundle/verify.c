#include "bundle/verify.h"

#include "base/digest.h"
#include "base/text.h"
#include "bundle/compare.h"
#include "bundle/sums.h"

#include <string.h>

typedef struct {
    const char *folder;
    RaVerification *result;
    GTree *sums; /* of the files not yet read; NULL if the list is broken */
    bool has_windows_text;
} Check;

void ra_verification_free(RaVerification *verification)
{
    g_ptr_array_unref(verification->mismatches);
    g_ptr_array_unref(verification->notes);
    g_free(verification);
}

static void add_mismatch(const Check *check, const char *name, const char *cause)
{
    g_ptr_array_add(check->result->mismatches, g_strdup_printf("%s: %s", name, cause));
}

/* A bundle has no carriage return of its own. Returns whether git on Windows had added any. */
static bool undo_crlf(char *text)
{
    char *out = text;
    const char *at = text;
    for (; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *out++ = *at;
    *out = '\0';
    return out != at;
}

static bool check_kind(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return ra_fail(error, "is not a regular file");
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK)
               ? ra_fail(error, "is a link to nothing. Copy a downloaded folder with cp -rL")
               : ra_fail(error, "is missing");
}

static char *read_text(Check *check, const char *name)
{
    g_autofree char *path = g_build_filename(check->folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = check_kind(path, &cause) ? ra_text_read(path, NULL, &cause) : NULL;
    if (text && g_str_has_prefix(text, "version https://git-lfs."))
        ra_fail(&cause, "is a Git LFS pointer, and not the file. Run git lfs pull");
    if (!text || cause) {
        add_mismatch(check, name, cause->message);
        return NULL;
    }
    check->has_windows_text |= undo_crlf(text);
    return g_steal_pointer(&text);
}

/* The text of a file, even if its sum is wrong; or NULL. */
static char *read_listed(Check *check, const char *name)
{
    char *text = read_text(check, name);
    check->result->file_count++;
    if (!check->sums)
        return text;
    const char *listed = g_tree_lookup(check->sums, name);
    g_autofree char *actual = text ? ra_digest_sha256(text, strlen(text)) : NULL;
    if (text && g_strcmp0(listed, actual) != 0)
        add_mismatch(check, name,
                     listed ? "does not have the sum that " RA_BUNDLE_SUMS " lists"
                            : "is not listed in " RA_BUNDLE_SUMS);
    g_tree_remove(check->sums, name);
    return text;
}

static GTree *read_sums(Check *check)
{
    g_autofree char *text = read_text(check, RA_BUNDLE_SUMS);
    g_autoptr(GError) cause = NULL;
    GTree *sums = text ? ra_sums_parse(text, &cause) : NULL;
    if (cause)
        add_mismatch(check, RA_BUNDLE_SUMS, cause->message);
    return sums;
}

static bool read_source(Check *check, RaBundle *bundle, const char *name)
{
    if (ra_bundle_text(bundle, name))
        return true;
    g_autofree char *text = read_listed(check, name);
    g_string_append(ra_bundle_add(bundle, name), text ? text : "");
    return text;
}

static void compare_reports(Check *check, const RaBundle *bundle, guint first)
{
    const char *version = bundle->manifest->version;
    bool is_ours = g_str_equal(version, PACKAGE_VERSION);
    g_autoptr(GString) reworded = g_string_new(NULL);
    for (guint i = first; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        g_autofree char *published = read_listed(check, file->name);
        if (!published || g_str_equal(published, file->text->str))
            continue;
        ra_bundle_compare(file, published, !is_ours, check->result->mismatches);
        g_string_append_printf(reworded, "%s%s", reworded->len > 0 ? ", " : "", file->name);
    }
    if (!is_ours && reworded->len > 0)
        g_ptr_array_add(check->result->notes,
                        g_strdup_printf("The bundle names version %s, and this is " PACKAGE_VERSION
                                        ". So figures and outcomes were checked, but not the "
                                        "wording or drawing of %s. That version checks every byte.",
                                        version, reworded->str));
}

static void recompute(Check *check, RaBundle *bundle)
{
    const RaBundleManifest *manifest = bundle->manifest;
    bool has_sources = true;
    for (guint i = 0; i < manifest->records->len; i++)
        has_sources &= read_source(check, bundle, manifest->records->pdata[i]);
    has_sources &= !manifest->has_policy || read_source(check, bundle, RA_BUNDLE_POLICY);
    guint source_count = bundle->files->len;
    g_autoptr(GError) cause = NULL;
    if (!has_sources || !ra_bundle_compute(bundle, &cause)) {
        if (cause)
            g_ptr_array_add(check->result->mismatches, g_strdup(cause->message));
        return;
    }
    check->result->decision = ra_decision_word(manifest->mode, bundle->verdict->decision);
    compare_reports(check, bundle, source_count);
    for (GTreeNode *node = check->sums ? g_tree_node_first(check->sums) : NULL; node;
         node = g_tree_node_next(node))
        add_mismatch(check, g_tree_node_key(node),
                     "is listed in " RA_BUNDLE_SUMS ", but does not follow from the records");
}

static bool check_folder(const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return ra_fail(error, "%s: is not a folder", folder);
    return ra_bundle_folder_has(folder, RA_BUNDLE_MANIFEST) ||
           (ra_bundle_folder_has(folder, RA_BUNDLE_SUMS) &&
            ra_bundle_folder_has(folder, RA_BUNDLE_VERDICT)) ||
           ra_fail(error, "%s: is not a bundle: it has no " RA_BUNDLE_MANIFEST, folder);
}

RaVerification *ra_bundle_verify(const char *folder, GError **error)
{
    if (!check_folder(folder, error))
        return NULL;
    g_autoptr(RaVerification) result = g_new(RaVerification, 1);
    *result = (RaVerification){.mismatches = g_ptr_array_new_with_free_func(g_free),
                               .notes = g_ptr_array_new_with_free_func(g_free)};
    Check check = {.folder = folder, .result = result};
    g_autoptr(GTree) sums = read_sums(&check);
    check.sums = sums;
    g_autofree char *text = read_listed(&check, RA_BUNDLE_MANIFEST);
    g_autoptr(GError) cause = NULL;
    RaBundleManifest *manifest = text ? ra_bundle_manifest_parse(text, &cause) : NULL;
    if (cause && result->mismatches->len == 0 && ra_bundle_manifest_is_foreign(text)) {
        ra_fail(error, "%s: " RA_BUNDLE_MANIFEST ": %s", folder, cause->message);
        return NULL;
    }
    if (cause)
        add_mismatch(&check, RA_BUNDLE_MANIFEST, cause->message);
    g_autoptr(RaBundle) bundle = manifest ? ra_bundle_new(manifest) : NULL;
    if (bundle)
        recompute(&check, bundle);
    if (check.has_windows_text)
        g_ptr_array_add(result->notes, g_strdup("Lines that end in CRLF, as after a checkout on "
                                                "Windows, were read as if they ended in LF."));
    return g_steal_pointer(&result);
}
