#include "bundle/verify/page.h"

#include "base/text.h"

/* What the records give. The caller frees it. */
static char *describe_result(const RaBundle *bundle)
{
    const RaComparison *comparison = bundle->comparison;
    if (!comparison)
        return g_strdup(ra_decision_word(bundle->verdict->mode, bundle->verdict->decision));
    return comparison->choice
               ? g_strdup_printf("%s as the choice of %u systems", comparison->choice->name,
                                 comparison->system_count)
               : g_strdup_printf("a comparison of %u systems", comparison->system_count);
}

static void add_headline(const RaVerification *result, RaBlock *page)
{
    RaBlock *line = ra_add_block(page, RA_BLOCK_PARAGRAPH);
    bool is_verified = result->status == RA_VERIFIED;
    ra_add_text(line, is_verified ? RA_GOOD : RA_BAD, "%s", is_verified ? "verified" : "mismatch");
    if (result->status == RA_VERIFY_NO_VERDICT) {
        ra_add_text(line, RA_PLAIN, ": the verdict cannot be computed from this bundle.");
        return;
    }
    g_autofree char *decision = describe_result(result->bundle);
    const char *version = result->bundle->manifest->version;
    if (is_verified)
        ra_add_text(line, RA_PLAIN, ": the records give %s, and all %u files agree.", decision,
                    result->files->len);
    else if (result->status == RA_VERIFY_MISMATCH)
        ra_add_text(line, RA_PLAIN, ": the records give %s, but not every file agrees.", decision);
    else if (!g_str_equal(result->published_decision, result->recomputed_decision))
        ra_add_text(line, RA_PLAIN,
                    ": version %s published %s, and this version (" PACKAGE_VERSION ") gives %s.",
                    version, result->published_decision, result->recomputed_decision);
    else
        ra_add_text(line, RA_PLAIN,
                    ": version %s published %s. This version (" PACKAGE_VERSION
                    ") gives the same decision, but other outcomes or estimates.",
                    version, result->published_decision);
}

static void add_file_list(RaBlock *page, const char *introduction, const GPtrArray *names)
{
    if (names->len == 0)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    ra_text_append_list(list, names);
    ra_add_paragraph(page, "%s: %s.", introduction, list->str);
}

static void add_other_version_notes(const RaVerification *result, RaBlock *page)
{
    const char *version = result->bundle->manifest->version;
    if (result->status == RA_VERIFY_OTHER_VERDICT)
        ra_add_paragraph(page,
                         "The sums are correct, and the reports agree with each other and with the "
                         "values in the records. This is what a change of method between versions "
                         "looks like, but editing every report alike would look the same. To tell "
                         "which it was, verify the bundle with version %s.",
                         version);
    if (result->was_called_established)
        ra_add_paragraph(page,
                         "Version %s calls this result established. This version calls it "
                         "observed, because not every quantity has an interval within its "
                         "tolerance.",
                         version);
    ra_add_paragraph(page,
                     "The bundle names version %s, and this is " PACKAGE_VERSION
                     ". Checked: the sums, the decision, and each quantity's values, difference, "
                     "tolerance and outcome. Not checked: sentences, statistics, advice and how "
                     "charts are drawn. For a report that is recomputed in full, add -o report.md.",
                     version);
    add_file_list(page, "Only the sum was checked for files that this version cannot read",
                  result->unknown_files);
    add_file_list(page, "This version also writes reports that the bundle does not have",
                  result->absent_files);
}

static void add_other_version_comparison_note(const RaVerification *result, RaBlock *page)
{
    ra_add_paragraph(page,
                     "The bundle names version %s, and this is " PACKAGE_VERSION
                     ". Checked: the sums, and the values and the choice in " RA_BUNDLE_COMPARISON
                     ". Not checked: intervals, ranks, and what the other reports and the charts "
                     "say. For a report that is recomputed in full, add -o report.md.",
                     result->bundle->manifest->version);
}

RaBlock *ra_verification_page(const RaVerification *result)
{
    RaBlock *page = ra_document_new("Verification of a bundle");
    add_headline(result, page);
    for (guint i = 0; i < result->mismatches->len; i++)
        ra_add_item(page, "%s", (const char *)result->mismatches->pdata[i]);
    if (result->is_other_version && result->bundle->comparison)
        add_other_version_comparison_note(result, page);
    else if (result->is_other_version)
        add_other_version_notes(result, page);
    if (result->has_crlf)
        ra_add_paragraph(page, "Lines that end in CRLF, as after a checkout on Windows, were read "
                               "as if they ended in LF.");
    return page;
}
