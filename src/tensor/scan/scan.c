#include "tensor/scan/scan.h"

#include "finding/scan_finding.h"
#include "tensor/jobs.h"
#include "tensor/scan/compare.h"
#include "tensor/scan/layers.h"
#include "tensor/scan/measure.h"
#include "tensor/scan/model/load.h"
#include "tensor/scan/model/locate.h"
#include "tensor/scan/value_checks.h"

const char *const ra_scan_decision_words[] = {"clean", "suspect", "faulty", NULL};

RaScanDecision ra_scan_decision_for(const RaFinding *finding)
{
    return finding->severity == RA_SEVERITY_FAULT ? RA_SCAN_FAULTY : RA_SCAN_SUSPECT;
}

static RaModel *load_source(const char *path, const RaModel *model, GError **error)
{
    g_autofree char *located = ra_locate_checkpoint(path);
    g_autoptr(RaModel) source = ra_model_load(located, error);
    if (!source)
        return NULL;
    const RaFinding *fault = ra_model_first_fault(source);
    if (fault) {
        g_autofree char *cause = ra_scan_finding_text(fault);
        ra_fail(error, "%s: cannot be used as the source: %s", path, cause);
        return NULL;
    }
    if (model->format == RA_MODEL_SAFETENSORS && source->format == RA_MODEL_GGUF) {
        ra_fail(error,
                "%s: a GGUF file cannot be the source of a safetensors checkpoint. Swap the model "
                "and the source",
                path);
        return NULL;
    }
    return g_steal_pointer(&source);
}

static bool has_any_pair(const RaModel *model)
{
    for (guint i = 0; i < model->tensors->len; i++)
        if (((const RaModelTensor *)model->tensors->pdata[i])->comparison.source)
            return true;
    return false;
}

/* A converter may regroup or quantise matrices so that they cannot be compared. At least half of
 * the vectors, which are the norms and biases, should still be comparable. */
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
        ra_model_report_file(model, model->path, RA_FINDING_SCAN_NOTHING_COMPARED, NULL);
    else if (2 * compared < vectors)
        ra_model_report_file(
            model, model->path, RA_FINDING_SCAN_FEW_VECTORS_COMPARED,
            RA_ARGS(ra_arg_count("vectors", vectors), ra_arg_count("compared", compared)));
}

static bool compare_with_source(RaScan *scan, guint threads, GError **error)
{
    RaModel *model = scan->model;
    bool is_intact = !ra_model_first_fault(model);
    if (!ra_scan_compare(model, scan->source, threads, error))
        return false;
    if (is_intact && !has_any_pair(model))
        return ra_fail(error,
                       "%s: none of its tensors matches a tensor of %s by name. Check that the "
                       "model was made from this source",
                       scan->source->path, model->path);
    for (guint i = 0; i < model->tensors->len; i++)
        scan->matches[((const RaModelTensor *)model->tensors->pdata[i])->comparison.match]++;
    if (is_intact)
        check_coverage(scan);
    return true;
}

static RaFinding *summarise_clean_scan(const RaScan *scan)
{
    guint skipped = scan->matches[RA_MATCH_NOT_COMPARED];
    RaFindingCode code = !scan->source  ? RA_FINDING_SCAN_CLEAN
                         : skipped == 0 ? RA_FINDING_SCAN_CLEAN_ALL_COMPARED
                                        : RA_FINDING_SCAN_CLEAN_SOME_COMPARED;
    return ra_finding_new(code, RA_ARGS(ra_arg_count("checked", scan->checked),
                                        ra_arg_count("matched", scan->checked - skipped),
                                        ra_arg_count("skipped", skipped)));
}

static void decide(RaScan *scan)
{
    RaModel *model = scan->model;
    for (guint i = 0; i < model->tensors->len; i++)
        scan->checked += ((const RaModelTensor *)model->tensors->pdata[i])->is_readable;
    if (model->tensors->len == 0 && model->findings->len == 0)
        ra_model_report_file(model, model->path, RA_FINDING_SCAN_NO_TENSORS, NULL);
    scan->findings = model->findings;
    /* The sort is stable, so findings with one JSON code stay in the order they were found. */
    g_ptr_array_sort(scan->findings, ra_scan_finding_compare);
    if (scan->findings->len > 0)
        scan->decision = ra_scan_decision_for(scan->findings->pdata[0]);
    else
        scan->clean_summary = summarise_clean_scan(scan);
}

RaScan *ra_scan(const char *path, const char *source, guint threads, GError **error)
{
    g_autoptr(RaScan) scan = g_new0(RaScan, 1);
    scan->model = ra_model_load(path, error);
    if (scan->model && source)
        scan->source = load_source(source, scan->model, error);
    if (!scan->model || (source && !scan->source))
        return NULL;

    bool is_whole = !ra_model_first_fault(scan->model);
    threads = ra_jobs_threads(threads);
    if (!ra_scan_measure(scan->model, threads, error) ||
        (source && !compare_with_source(scan, threads, error)))
        return NULL;
    if (is_whole)
        ra_scan_check_layers(scan->model);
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
    if (scan->clean_summary)
        ra_finding_free(scan->clean_summary);
    ra_model_free(scan->source);
    ra_model_free(scan->model);
    g_free(scan);
}
