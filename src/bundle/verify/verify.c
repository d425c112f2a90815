#include "bundle/verify/verify.h"

#include "base/number.h"
#include "bundle/published_plan.h"
#include "bundle/sums.h"
#include "bundle/verify/compare.h"
#include "bundle/verify/folder.h"
#include "bundle/verify/rows.h"
#include "bundle/verify/systems.h"

static GPtrArray *new_string_array(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void ra_verification_free(RaVerification *verification)
{
    g_clear_pointer(&verification->bundle, ra_bundle_free);
    g_free(verification->published_decision);
    g_free(verification->recomputed_decision);
    g_ptr_array_unref(verification->mismatches);
    g_ptr_array_unref(verification->files);
    g_ptr_array_unref(verification->unknown_files);
    g_ptr_array_unref(verification->absent_files);
    g_free(verification);
}

static bool read_source(RaBundleFolder *folder, RaBundle *bundle, const char *name)
{
    if (ra_bundle_text(bundle, name)) /* a run that was given twice */
        return true;
    g_autofree char *text = ra_bundle_folder_read(folder, name);
    g_string_append(ra_bundle_add(bundle, name), text ? text : "");
    return text;
}

static bool read_sources(RaBundleFolder *folder, RaBundle *bundle)
{
    const RaBundleManifest *manifest = bundle->manifest;
    bool ok = true;
    for (guint i = 0; i < manifest->records->len; i++)
        ok &= read_source(folder, bundle, manifest->records->pdata[i]);
    if (manifest->has_policy)
        ok &= read_source(folder, bundle, RA_BUNDLE_POLICY);
    if (manifest->has_plan) {
        ok &= read_source(folder, bundle, RA_BUNDLE_PLAN);
        ok &= read_source(folder, bundle, RA_BUNDLE_INPUTS);
    }
    return ok;
}

/* Every byte must agree. A wrong cell is named where there is one, since that is the clearer. */
static void check_same_version(RaVerification *result, RaBundleFolder *folder, guint first_report)
{
    const RaBundle *bundle = result->bundle;
    g_autoptr(RaExpected) expected = bundle->verdict ? ra_expected_new(bundle->verdict) : NULL;
    for (guint i = first_report; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        g_autofree char *published = ra_bundle_folder_read(folder, file->name);
        if (!published || g_str_equal(published, file->text->str))
            continue;
        guint count_before = result->mismatches->len;
        if (expected)
            ra_compare_report(expected, file->name, published, result->mismatches);
        else if (g_str_equal(file->name, RA_BUNDLE_COMPARISON))
            ra_check_published_comparison(bundle->comparison, published, result->mismatches);
        if (result->mismatches->len == count_before)
            ra_compare_bytes(file, published, result->mismatches);
    }
    g_autoptr(GPtrArray) unread = ra_bundle_folder_unread(folder);
    for (guint i = 0; i < unread->len; i++)
        g_ptr_array_add(result->mismatches, g_strconcat(unread->pdata[i],
                                                        ": is listed in " RA_BUNDLE_SUMS
                                                        ", but this version writes no such file",
                                                        NULL));
}

/* A table from the name of each comparable report that the bundle has to its text. Every version
 * writes verdict.json and analysis.md. Any other report may be absent. */
static GHashTable *read_reports(RaVerification *result, RaBundleFolder *folder)
{
    GHashTable *reports = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const char *name = NULL;
    for (guint i = 0; (name = ra_comparable_report(i)); i++) {
        bool is_required =
            g_str_equal(name, RA_BUNDLE_VERDICT) || g_str_equal(name, RA_BUNDLE_ANALYSIS);
        if (is_required || ra_bundle_folder_includes(folder, name))
            g_hash_table_insert(reports, (char *)name, ra_bundle_folder_read(folder, name));
        else if (ra_bundle_text(result->bundle, name))
            g_ptr_array_add(result->absent_files, g_strdup(name));
    }
    return reports;
}

/* The caller frees the array of mismatches. */
static GPtrArray *compare_reports(const RaExpected *expected, GHashTable *reports)
{
    GPtrArray *mismatches = new_string_array();
    const char *name = NULL;
    for (guint i = 0; (name = ra_comparable_report(i)); i++)
        if (g_hash_table_lookup(reports, name))
            ra_compare_report(expected, name, g_hash_table_lookup(reports, name), mismatches);
    return mismatches;
}

static char *describe_outcome(const RaExpectedRow *row, bool with_pass)
{
    g_autofree char *outcome = ra_expected_outcome_text(row);
    const char *pass = row->pass ? " with pass true" : " with pass false";
    const char *improved = row->is_advisory && row->is_improved ? " and improved" : "";
    return g_strconcat(outcome, improved, with_pass ? pass : "", NULL);
}

static char *describe_estimates(const RaExpectedRow *old_row, const RaExpectedRow *new_row)
{
    g_autofree char *place = g_strconcat(new_row->name, ": effect", NULL);
    double recomputed = ra_number_round(new_row->estimate, RA_EXPECTED_ESTIMATE_DIGITS);
    return ra_describe_difference(place, ra_number_exact(old_row->estimate).text,
                                  ra_number_exact(recomputed).text);
}

/* Lists the outcomes and estimates that differ. */
static void compare_judgements(RaVerification *result, const RaExpected *published,
                               const RaExpected *recomputed)
{
    for (guint i = 0; i < recomputed->rows->len; i++) {
        const RaExpectedRow *old_row = &g_array_index(published->rows, RaExpectedRow, i);
        const RaExpectedRow *new_row = &g_array_index(recomputed->rows, RaExpectedRow, i);
        g_autofree char *old_outcome = describe_outcome(old_row, old_row->pass != new_row->pass);
        g_autofree char *new_outcome = describe_outcome(new_row, old_row->pass != new_row->pass);
        if (!g_str_equal(old_outcome, new_outcome))
            g_ptr_array_add(result->mismatches,
                            ra_describe_difference(new_row->name, old_outcome, new_outcome));
        if (old_row->has_other_estimate)
            g_ptr_array_add(result->mismatches, describe_estimates(old_row, new_row));
    }
    result->published_decision = ra_expected_decision_text(published);
    result->recomputed_decision = ra_expected_decision_text(recomputed);
    if (result->mismatches->len > 0 ||
        !g_str_equal(result->published_decision, result->recomputed_decision))
        result->status = RA_VERIFY_OTHER_VERDICT;
}

/* Version 0.1.0 called every deterministic quantity established, even a score with no interval. */
static bool was_called_established(const RaBundle *bundle)
{
    const RaVerdict *verdict = bundle->verdict;
    if (!g_str_equal(bundle->manifest->version, "0.1.0") || verdict->decision != RA_PASS ||
        verdict->is_established)
        return false;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        if (ra_affects_decision(quantity) && quantity->class != RA_CLASS_DETERMINISTIC &&
            !quantity->test.is_established)
            return false;
    }
    return true;
}

/* Checks the sums of the files that have not been read, and those that `analysis` gives. */
static void check_remaining_sums(RaVerification *result, RaBundleFolder *folder,
                                 const char *analysis)
{
    g_ptr_array_extend_and_steal(result->unknown_files, ra_bundle_folder_unread(folder));
    for (guint i = 0; i < result->unknown_files->len; i++)
        ra_bundle_folder_check_sum(folder, result->unknown_files->pdata[i]);
    if (analysis)
        ra_compare_source_sums(result->bundle, analysis, result->mismatches);
}

static void check_comparison_of_other_version(RaVerification *result, RaBundleFolder *folder)
{
    g_autofree char *json = ra_bundle_folder_read(folder, RA_BUNDLE_COMPARISON);
    g_autofree char *analysis = ra_bundle_folder_read(folder, RA_BUNDLE_ANALYSIS);
    check_remaining_sums(result, folder, analysis);
    if (json)
        ra_check_published_comparison(result->bundle->comparison, json, result->mismatches);
}

/* The reports are compared with the recomputed verdict. If they differ from it, they are compared
 * again with the published verdict.json's decision, outcomes and estimates in its place. That tells
 * a change of method, after which the files still agree with each other, from an edit to a file. */
static void check_other_version(RaVerification *result, RaBundleFolder *folder)
{
    const RaVerdict *verdict = result->bundle->verdict;
    g_autoptr(GHashTable) reports = read_reports(result, folder);
    check_remaining_sums(result, folder, g_hash_table_lookup(reports, RA_BUNDLE_ANALYSIS));

    g_autoptr(RaExpected) recomputed = ra_expected_new(verdict);
    result->was_called_established = was_called_established(result->bundle);
    if (result->was_called_established)
        recomputed->strength = "established";
    g_autoptr(GPtrArray) differences = compare_reports(recomputed, reports);
    if (differences->len > 0 && result->mismatches->len == 0) {
        g_autoptr(RaExpected) published =
            ra_expected_as_published(verdict, g_hash_table_lookup(reports, RA_BUNDLE_VERDICT));
        g_autoptr(GPtrArray) disagreements = published ? compare_reports(published, reports) : NULL;
        if (disagreements && disagreements->len == 0) {
            compare_judgements(result, published, recomputed);
            return;
        }
    }
    g_ptr_array_extend_and_steal(result->mismatches, g_steal_pointer(&differences));
}

/* Takes the manifest. */
static void check_bundle(RaVerification *result, RaBundleFolder *folder, RaBundleManifest *manifest)
{
    g_autoptr(RaBundle) bundle = ra_bundle_new(manifest);
    if (!read_sources(folder, bundle))
        return;
    guint source_count = bundle->files->len;
    g_autoptr(GError) cause = NULL;
    if (!ra_bundle_compute(bundle, &cause)) {
        g_ptr_array_add(result->mismatches, g_strdup(cause->message));
        return;
    }
    result->bundle = g_steal_pointer(&bundle);
    result->status = RA_VERIFIED;
    result->is_other_version = !g_str_equal(manifest->version, PACKAGE_VERSION);
    if (result->is_other_version && manifest->is_comparison)
        check_comparison_of_other_version(result, folder);
    else if (result->is_other_version)
        check_other_version(result, folder);
    else
        check_same_version(result, folder, source_count);
    if (result->status == RA_VERIFIED && result->mismatches->len > 0)
        result->status = RA_VERIFY_MISMATCH;
}

RaVerification *ra_bundle_verify(const char *path, GError **error)
{
    g_autoptr(RaVerification) result = g_new(RaVerification, 1);
    *result = (RaVerification){.status = RA_VERIFY_NO_VERDICT,
                               .mismatches = new_string_array(),
                               .files = new_string_array(),
                               .unknown_files = new_string_array(),
                               .absent_files = new_string_array()};
    g_autoptr(RaBundleFolder) folder = ra_bundle_folder_open(path, result->mismatches, error);
    if (!folder)
        return NULL;
    g_autofree char *text = ra_bundle_folder_read(folder, RA_BUNDLE_MANIFEST);
    g_autoptr(GError) cause = NULL;
    RaBundleManifest *manifest = text ? ra_bundle_manifest_parse(text, &cause) : NULL;
    if (cause && result->mismatches->len == 0 && ra_bundle_manifest_has_unknown_format(text)) {
        ra_fail(error, "%s: " RA_BUNDLE_MANIFEST ": %s", path, cause->message);
        return NULL;
    }
    if (cause)
        g_ptr_array_add(result->mismatches,
                        g_strconcat(RA_BUNDLE_MANIFEST ": ", cause->message, NULL));
    if (manifest)
        check_bundle(result, folder, manifest);
    g_ptr_array_extend_and_steal(result->files, ra_bundle_folder_unread(folder));
    for (guint i = 0; i < folder->names_read->len; i++)
        g_ptr_array_add(result->files, g_strdup(folder->names_read->pdata[i]));
    result->has_crlf = folder->has_crlf;
    return g_steal_pointer(&result);
}
