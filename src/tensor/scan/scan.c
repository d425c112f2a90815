#include "tensor/scan/scan.h"

#include "base/number.h"
#include "tensor/jobs.h"
#include "tensor/scan/compare.h"
#include "tensor/scan/measure.h"
#include "tensor/scan/model/load.h"
#include "tensor/scan/model/locate.h"
#include "tensor/scan/value_checks.h"

static RaModel *load_source(const char *path, const RaModel *model, GError **error)
{
    g_autofree char *located = ra_locate_checkpoint(path);
    g_autoptr(RaModel) source = ra_model_load(located, error);
    if (!source)
        return NULL;
    const RaScanFinding *fault = ra_model_first_fault(source);
    if (fault)
        ra_fail(error, "%s: cannot serve as the source: %s %s", path,
                ra_scan_finding_subject(fault), fault->message);
    else if (model->format == RA_MODEL_SAFETENSORS && source->format == RA_MODEL_GGUF)
        ra_fail(error, "%s: a GGUF file is not the source of a checkpoint. Swap the two", path);
    else
        return g_steal_pointer(&source);
    return NULL;
}

static bool has_any_pair(const RaModel *model)
{
    for (guint i = 0; i < model->tensors->len; i++)
        if (((const RaModelTensor *)model->tensors->pdata[i])->comparison.source)
            return true;
    return false;
}

/* Matrices may be regrouped or quantised beyond comparison. The vectors are the least to expect. */
static void check_coverage(RaScan *scan)
{
    RaModel *model = scan->model;
    guint vectors = 0;
    guint compared = 0;
    for (guint i = 0; i < model->tensors->len; i++) {
        const RaModelTensor *tensor = model->tensors->pdata[i];
        bool is_vector = ra_tensor_squeezed_rank(tensor) == 1;
        vectors += is_vector;
        compared += is_vector && tensor->comparison.match != RA_MATCH_NOT_COMPARED;
    }
    if (scan->matches[RA_MATCH_NOT_COMPARED] == model->tensors->len)
        ra_model_report_file(model, model->path, NULL, RA_FOUND_UNCHECKED,
                             "has no tensor that could be compared with the source");
    else if (2 * compared < vectors)
        ra_model_report_file(
            model, model->path, NULL, RA_FOUND_UNCHECKED,
            "could be compared with the source in only %u of its %u norms and biases", compared,
            vectors);
}

static bool compare(RaScan *scan, guint threads, GError **error)
{
    RaModel *model = scan->model;
    bool is_intact = !ra_model_first_fault(model);
    if (!ra_scan_compare(model, scan->source, threads, error))
        return false;
    if (is_intact && !has_any_pair(model))
        return ra_fail(error, "%s: none of its tensors could be matched by name with one of %s",
                       scan->source->path, model->path);
    for (guint i = 0; i < model->tensors->len; i++)
        scan->matches[((const RaModelTensor *)model->tensors->pdata[i])->comparison.match]++;
    if (is_intact)
        check_coverage(scan);
    return true;
}

static int compare_gravity(const void *left, const void *right)
{
    return (int)(*(RaScanFinding *const *)left)->what - (int)(*(RaScanFinding *const *)right)->what;
}

static char *explain_findings(const GPtrArray *findings)
{
    const RaScanFinding *first = findings->pdata[0];
    g_autoptr(GString) reason = g_string_new(NULL);
    g_string_printf(reason, "%s %s", ra_scan_finding_subject(first), first->message);
    if (findings->len > 1)
        g_string_append_printf(reason, " (the first of %s findings)",
                               ra_number_count(findings->len).text);
    return g_strconcat(reason->str, ".", NULL);
}

static char *explain_clean(const RaScan *scan)
{
    GString *reason = g_string_new(NULL);
    g_string_printf(reason, "No damage was found in %s tensor%s",
                    ra_number_count(scan->checked).text, scan->checked == 1 ? "" : "s");
    guint left_out = scan->matches[RA_MATCH_NOT_COMPARED];
    if (scan->source && left_out == 0)
        g_string_append(reason, ", and all match the source");
    else if (scan->source)
        g_string_append_printf(reason, "; the source matches %s, and %s could not be compared",
                               ra_number_count(scan->checked - left_out).text,
                               ra_number_count(left_out).text);
    return g_string_free(g_string_append_c(reason, '.'), FALSE);
}

static void decide(RaScan *scan)
{
    RaModel *model = scan->model;
    for (guint i = 0; i < model->tensors->len; i++)
        scan->checked += ((const RaModelTensor *)model->tensors->pdata[i])->is_readable;
    if (model->tensors->len == 0 && model->findings->len == 0)
        ra_model_report_file(model, model->path, NULL, RA_FOUND_UNCHECKED, "holds no tensors");
    scan->findings = model->findings;
    g_ptr_array_sort(scan->findings, compare_gravity); /* which is stable */
    if (scan->findings->len > 0)
        scan->decision = ra_found_severity(((RaScanFinding *)scan->findings->pdata[0])->what);
    scan->reason = scan->findings->len > 0 ? explain_findings(scan->findings) : explain_clean(scan);
}

RaScan *ra_scan(const char *path, const char *source, guint threads, GError **error)
{
    g_autoptr(RaScan) scan = g_new0(RaScan, 1);
    scan->model = ra_model_load(path, error);
    if (scan->model && source)
        scan->source = load_source(source, scan->model, error);
    if (!scan->model || (source && !scan->source))
        return NULL;

    threads = ra_jobs_threads(threads);
    if (!ra_scan_measure(scan->model, threads, error) || (source && !compare(scan, threads, error)))
        return NULL;
    ra_scan_check_values(scan->model);
    scan->families = ra_families_group(scan->model);
    for (guint i = 0; i < scan->families->len; i++)
        ra_family_check_scale(scan->families->pdata[i], scan->model);
    decide(scan);
    return g_steal_pointer(&scan);
}

void ra_scan_free(RaScan *scan)
{
    if (!scan)
        return;
    if (scan->families)
        g_ptr_array_unref(scan->families);
    ra_model_free(scan->source);
    ra_model_free(scan->model);
    g_free(scan->reason);
    g_free(scan);
}
