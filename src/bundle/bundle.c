#include "bundle/bundle.h"

#include "base/digest.h"
#include "base/os/folder.h"
#include "document/html.h"
#include "document/markdown.h"
#include "formats/record/record.h"
#include "judge/modes/judge.h"
#include "policy/choices.h"
#include "policy/freeze.h"
#include "report/comparison/data.h"
#include "report/comparison/page.h"
#include "report/pages/verdict/page.h"
#include "report/verdict_data.h"

#define WEB_PAGE "report.html"

typedef struct {
    const char *noun;
    const char *json;
    const char *csv;
} ReportNames;

static const ReportNames verdict_names = {"verdict", RA_BUNDLE_VERDICT, "verdict.csv"};
static const ReportNames comparison_names = {"comparison", RA_BUNDLE_COMPARISON, "comparison.csv"};

static void free_file(void *pointer)
{
    RaBundleFile *file = pointer;
    g_free(file->name);
    g_string_free(file->text, TRUE);
    g_free(file);
}

RaBundle *ra_bundle_new(RaBundleManifest *manifest)
{
    RaBundle *bundle = g_new(RaBundle, 1);
    *bundle = (RaBundle){.manifest = manifest,
                         .files = g_ptr_array_new_with_free_func(free_file),
                         .texts = g_hash_table_new(g_str_hash, g_str_equal),
                         .runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free)};
    return bundle;
}

void ra_bundle_free(RaBundle *bundle)
{
    g_clear_pointer(&bundle->verdict, ra_verdict_free);
    g_clear_pointer(&bundle->comparison, ra_comparison_free);
    g_clear_pointer(&bundle->policy, ra_policy_free);
    g_ptr_array_unref(bundle->runs);
    g_hash_table_unref(bundle->texts);
    g_ptr_array_unref(bundle->files);
    ra_bundle_manifest_free(bundle->manifest);
    g_free(bundle);
}

GString *ra_bundle_add(RaBundle *bundle, const char *name)
{
    RaBundleFile *file = g_new(RaBundleFile, 1);
    *file = (RaBundleFile){g_strdup(name), g_string_new(NULL)};
    g_ptr_array_add(bundle->files, file);
    g_hash_table_insert(bundle->texts, file->name, file->text);
    return file->text;
}

const GString *ra_bundle_text(const RaBundle *bundle, const char *name)
{
    return g_hash_table_lookup(bundle->texts, name);
}

bool ra_bundle_folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return ra_path_exists(path);
}

static bool read_run(RaBundle *bundle, const char *name, GError **error)
{
    g_autoptr(cJSON) record =
        ra_json_parse(ra_bundle_text(bundle, name)->str, RA_FIRST_LINE, error);
    if (record && !(ra_json_get_string(record, "schema") && ra_json_get(record, "results")))
        return ra_fail(error, "%s: is not a run record", name);
    RaRun *run = record ? ra_record_read(record, error) : NULL;
    if (!run)
        return ra_fail_at(error, "%s", name);
    run->path = name;
    run->id = run->id ? run->id : name;
    g_ptr_array_add(bundle->runs, run);
    return true;
}

static bool read_policy(RaBundle *bundle, GError **error)
{
    const RaBundleManifest *manifest = bundle->manifest;
    if (manifest->has_policy) {
        bundle->policy = ra_policy_parse(ra_bundle_text(bundle, RA_BUNDLE_POLICY)->str, error);
        return bundle->policy || ra_fail_at(error, RA_BUNDLE_POLICY);
    }
    bundle->policy = ra_policy_default();
    ra_policy_choose(&bundle->policy, manifest->choices);
    return !manifest->tolerance ||
           ra_policy_set_tolerance(bundle->policy, manifest->tolerance, error) ||
           ra_fail_at(error, RA_BUNDLE_MANIFEST ": tolerance");
}

/* The sums tie the page to every digit of its sources, including digits that no report shows. */
static void add_how_to_check(const RaBundle *bundle, const ReportNames *names, RaBlock *page)
{
    g_autofree char *command = ra_bundle_manifest_command(bundle->manifest);
    ra_add_heading(page, "Checking this report");
    RaBlock *text = ra_add_paragraph(page, "In this folder, ");
    ra_add_text(text, RA_CODE, "reproaudit verify .");
    ra_add_text(text, RA_PLAIN,
                " recomputes the report from the files below and lists any differences. ");
    ra_add_text(text, RA_CODE, "%s", command);
    ra_add_text(text, RA_PLAIN, " gives the %s, which is also here as ", names->noun);
    ra_add_link(text, "a web page", WEB_PAGE);
    ra_add_text(text, RA_PLAIN, ", ");
    ra_add_link(text, "JSON", names->json);
    ra_add_text(text, RA_PLAIN, " and ");
    ra_add_link(text, "CSV", names->csv);
    ra_add_text(text, RA_PLAIN, ".");
    if (bundle->manifest->has_plan) {
        ra_add_text(text, RA_PLAIN, " ");
        ra_add_text(text, RA_CODE, "reproaudit rerun . --out FOLDER");
        ra_add_text(text, RA_PLAIN, " repeats the experiment.");
    }
    RaPageTable *table =
        ra_add_table(page, (RaColumn[]){{"file", RA_LEFT}, {"sha256sum", RA_LEFT}, {0}});
    for (guint i = 0; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        if (g_str_equal(file->name, RA_BUNDLE_MANIFEST))
            continue;
        g_autofree char *digest = ra_digest_sha256(file->text->str, file->text->len);
        ra_add_cell(table, file->name);
        ra_add_cell(table, digest);
    }
}

/* A page may have several charts of one kind. */
static char *new_chart_file_name(const RaBundle *bundle, const char *kind)
{
    char *name = g_strdup_printf("charts/%s.svg", kind);
    for (guint number = 2; ra_bundle_text(bundle, name); number++) {
        g_free(name);
        name = g_strdup_printf("charts/%s-%u.svg", kind, number);
    }
    return name;
}

/* Saves each chart that is not empty, so that the page's Markdown can show it. */
static void add_chart_files(RaBundle *bundle, RaBlock *page)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    ra_document_find(page, RA_BLOCK_CHART, charts);
    for (guint i = 0; i < charts->len; i++) {
        RaBlock *block = charts->pdata[i];
        g_autoptr(GString) svg = g_string_new(NULL);
        if (!ra_chart_write_file(block->chart, block->chart_subject, svg))
            continue;
        block->chart_file = new_chart_file_name(bundle, block->chart->name);
        g_string_append(ra_bundle_add(bundle, block->chart_file), svg->str);
    }
}

static RaBlock *build_page(const RaBundle *bundle, RaMedium medium)
{
    return bundle->comparison ? ra_comparison_page(bundle->comparison, medium)
                              : ra_verdict_page(bundle->verdict, medium);
}

static void add_reports(RaBundle *bundle)
{
    const ReportNames *names = bundle->comparison ? &comparison_names : &verdict_names;
    g_autoptr(RaBlock) web_page = build_page(bundle, RA_FOR_HTML);
    g_autoptr(RaBlock) analysis = build_page(bundle, RA_FOR_MARKDOWN);
    add_how_to_check(bundle, names, analysis); /* first, while the bundle has only its sources */
    GString *json = ra_bundle_add(bundle, names->json);
    GString *csv = ra_bundle_add(bundle, names->csv);
    if (bundle->comparison) {
        ra_comparison_write_json(bundle->comparison, json);
        ra_comparison_write_csv(bundle->comparison, csv);
    } else {
        ra_verdict_write_json(bundle->verdict, json);
        ra_verdict_write_csv(bundle->verdict, csv);
    }
    ra_write_html(web_page, ra_bundle_add(bundle, WEB_PAGE));
    add_chart_files(bundle, analysis);
    ra_write_markdown(analysis, ra_bundle_add(bundle, RA_BUNDLE_ANALYSIS));
}

static RaComparison *compare(const RaBundle *bundle, GError **error)
{
    const RaBundleManifest *manifest = bundle->manifest;
    const RaCompareInput input = {
        .runs = (const RaRun *const *)bundle->runs->pdata,
        .run_count = bundle->runs->len,
        .labels = (const char *const *)manifest->labels->pdata,
        .policy = bundle->policy,
        .title = manifest->title,
        .baseline = manifest->baseline,
        .requirements = (const char *const *)manifest->requirements->pdata,
        .best = manifest->best,
        .plot = manifest->plot,
    };
    return ra_compare_systems(&input, error);
}

static RaVerdict *judge(const RaBundle *bundle)
{
    const RaBundleManifest *manifest = bundle->manifest;
    const RaJudgeInput input = {
        .mode = manifest->mode,
        .runs = (const RaRun *const *)bundle->runs->pdata,
        .run_count = bundle->runs->len,
        .policy = bundle->policy,
        .planned_rounds = manifest->planned_rounds,
        .interleaved = manifest->interleaved,
        .labels = manifest->labels->len > 0 ? (const char *const *)manifest->labels->pdata : NULL,
        .title = manifest->title,
    };
    return ra_judge(&input);
}

bool ra_bundle_compute(RaBundle *bundle, GError **error)
{
    const RaBundleManifest *manifest = bundle->manifest;
    for (guint i = 0; i < manifest->records->len; i++)
        if (!read_run(bundle, manifest->records->pdata[i], error))
            return false;
    if (!read_policy(bundle, error))
        return false;
    if (manifest->is_comparison)
        bundle->comparison = compare(bundle, error);
    else
        bundle->verdict = judge(bundle);
    if (!bundle->comparison && !bundle->verdict)
        return ra_fail_at(error, RA_BUNDLE_MANIFEST);
    add_reports(bundle);
    return true;
}
