#include "bundle/bundle.h"

#include "base/digest.h"
#include "base/os/folder.h"
#include "formats/record/record.h"
#include "judge/modes/audit.h"
#include "judge/modes/gate.h"
#include "policy/freeze.h"
#include "report/charts/charts.h"
#include "report/markup.h"
#include "report/report.h"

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
                         .runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free)};
    return bundle;
}

void ra_bundle_free(RaBundle *bundle)
{
    g_clear_pointer(&bundle->verdict, ra_verdict_free);
    g_clear_pointer(&bundle->policy, ra_policy_free);
    g_ptr_array_unref(bundle->runs);
    g_ptr_array_unref(bundle->files);
    ra_bundle_manifest_free(bundle->manifest);
    g_free(bundle);
}

GString *ra_bundle_add(RaBundle *bundle, const char *name)
{
    RaBundleFile *file = g_new(RaBundleFile, 1);
    *file = (RaBundleFile){g_strdup(name), g_string_new(NULL)};
    g_ptr_array_add(bundle->files, file);
    return file->text;
}

const GString *ra_bundle_text(const RaBundle *bundle, const char *name)
{
    for (guint i = 0; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        if (g_str_equal(file->name, name))
            return file->text;
    }
    return NULL;
}

bool ra_bundle_folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return ra_path_is_taken(path);
}

static bool read_run(RaBundle *bundle, const char *name, GError **error)
{
    g_autoptr(cJSON) record = ra_json_parse(ra_bundle_text(bundle, name)->str, 1, error);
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
    return !manifest->tolerance ||
           ra_policy_set_tolerance(bundle->policy, manifest->tolerance, error) ||
           ra_fail_at(error, RA_BUNDLE_MANIFEST ": tolerance");
}

/* The sums tie the page to every digit of its sources, also those that no report shows. */
static void write_sources(const RaBundle *bundle, GString *out)
{
    g_autofree char *command = ra_bundle_manifest_command(bundle->manifest);
    ra_markup_heading(out, "Checking this report");
    g_string_append_printf(
        out,
        "\nIn this folder, `reproaudit verify .` computes it all again from the files below and "
        "says what differs. `%s` gives the verdict, which is also here as [a web "
        "page](report.html), [JSON](" RA_BUNDLE_VERDICT ") and [CSV](verdict.csv).\n",
        command);
    g_autoptr(RaGrid) table = ra_grid_with((const char *[]){"file", "sha256sum", NULL});
    for (guint i = 0; i < bundle->files->len; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        if (g_str_equal(file->name, RA_BUNDLE_MANIFEST))
            continue;
        g_autofree char *digest = ra_digest_sha256(file->text->str, file->text->len);
        ra_grid_cell(table, file->name);
        ra_grid_cell(table, digest);
    }
    ra_grid_write(table, out);
}

static void add_chart(RaBundle *bundle, const RaChart *chart, GString *pictures)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    if (!ra_chart_write_file(chart, bundle->verdict, svg))
        return;
    g_autofree char *name = g_strdup_printf("charts/%s.svg", chart->name);
    g_string_append(ra_bundle_add(bundle, name), svg->str);
    g_string_append_printf(pictures, "\n![%s](%s)\n", chart->title, name);
}

static void add_reports(RaBundle *bundle)
{
    g_autoptr(GString) sources = g_string_new(NULL);
    g_autoptr(GString) pictures = g_string_new(NULL);
    write_sources(bundle, sources);
    ra_render_json(bundle->verdict, ra_bundle_add(bundle, RA_BUNDLE_VERDICT));
    ra_render_csv(bundle->verdict, ra_bundle_add(bundle, "verdict.csv"));
    ra_render_html(bundle->verdict, ra_bundle_add(bundle, "report.html"));
    add_chart(bundle, &ra_chart_differences, pictures);
    add_chart(bundle, &ra_chart_rounds, pictures);
    GString *page = ra_bundle_add(bundle, "analysis.md");
    ra_render_illustrated(bundle->verdict, pictures->str, page);
    g_string_append(page, sources->str);
}

bool ra_bundle_compute(RaBundle *bundle, GError **error)
{
    const RaBundleManifest *manifest = bundle->manifest;
    for (guint i = 0; i < manifest->records->len; i++)
        if (!read_run(bundle, manifest->records->pdata[i], error))
            return false;
    if (!read_policy(bundle, error))
        return false;
    const RaJudgeInput question = {
        .mode = manifest->mode,
        .runs = (const RaRun *const *)bundle->runs->pdata,
        .run_count = bundle->runs->len,
        .policy = bundle->policy,
        .planned_rounds = manifest->planned_rounds,
        .interleaved = manifest->interleaved,
    };
    bundle->verdict = manifest->mode == RA_GATE ? ra_gate(&question) : ra_audit(&question);
    add_reports(bundle);
    return true;
}
