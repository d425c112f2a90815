#include "tensor/scan/model/model.h"

#include "finding/scan_finding.h"

#include <inttypes.h>
#include <math.h>

const char *const ra_match_words[] = {"not_compared", "identical", "rounding", "different", NULL};
const char *const ra_model_format_words[] = {"unknown", "gguf", "safetensors", NULL};

static void free_tensor(void *data)
{
    RaModelTensor *tensor = data;
    g_free(tensor->name);
    g_free(tensor->type_name);
    g_free(tensor->shape);
    if (tensor->comparison.skip_reason)
        ra_finding_free(tensor->comparison.skip_reason);
    g_ptr_array_unref(tensor->findings);
    g_free(tensor);
}

RaModel *ra_model_new(const char *path)
{
    RaModel *model = g_new(RaModel, 1);
    *model = (RaModel){
        .path = g_strdup(path),
        .files = g_ptr_array_new_with_free_func((GDestroyNotify)ra_file_close),
        .tensors = g_ptr_array_new_with_free_func(free_tensor),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)ra_finding_free),
    };
    return model;
}

void ra_model_free(RaModel *model)
{
    if (!model)
        return;
    g_ptr_array_unref(model->findings);
    g_hash_table_unref(model->by_name);
    g_ptr_array_unref(model->tensors);
    g_ptr_array_unref(model->files);
    g_free(model->architecture);
    g_free(model->path);
    g_free(model);
}

const RaFile *ra_model_add_file(RaModel *model, const char *path, GError **error)
{
    RaFile *file = ra_file_open(path, error);
    if (file)
        g_ptr_array_add(model->files, file);
    else
        ra_fail_at(error, "%s", path);
    return file;
}

RaModelTensor *ra_model_add_tensor(RaModel *model, const RaModelTensor *described)
{
    RaModelTensor *earlier = g_hash_table_lookup(model->by_name, described->name);
    if (earlier) {
        ra_model_report_tensor(model, earlier, RA_FINDING_SCAN_TENSOR_IN_TWO_SHARDS,
                               RA_ARGS(ra_arg_text("first_file", earlier->file->path),
                                       ra_arg_text("second_file", described->file->path)));
        return NULL;
    }
    RaModelTensor *tensor = g_memdup2(described, sizeof *described);
    tensor->name = g_strdup(described->name);
    tensor->type_name = g_strdup(described->type ? described->type->name : described->type_name);
    tensor->shape = g_memdup2(described->shape, described->rank * sizeof *described->shape);
    tensor->comparison = (RaSourceComparison){.relative_error = NAN, .largest_error = NAN};
    tensor->findings = g_ptr_array_new();
    g_ptr_array_add(model->tensors, tensor);
    g_hash_table_insert(model->by_name, tensor->name, tensor);
    return tensor;
}

void ra_model_report_tensor(RaModel *model, RaModelTensor *tensor, RaFindingCode code,
                            const RaArg *args)
{
    RaFinding *finding = ra_scan_finding_new(code, args, tensor->file->path, tensor->name);
    g_ptr_array_add(model->findings, finding);
    g_ptr_array_add(tensor->findings, finding);
}

void ra_model_report_file(RaModel *model, const char *path, RaFindingCode code, const RaArg *args)
{
    g_ptr_array_add(model->findings, ra_scan_finding_new(code, args, path, NULL));
}

void ra_model_report_absent_tensor(RaModel *model, const char *path, const char *tensor,
                                   RaFindingCode code, const RaArg *args)
{
    g_ptr_array_add(model->findings, ra_scan_finding_new(code, args, path, tensor));
}

const RaFinding *ra_model_first_fault(const RaModel *model)
{
    for (guint i = 0; i < model->findings->len; i++) {
        const RaFinding *finding = model->findings->pdata[i];
        if (finding->severity == RA_SEVERITY_FAULT)
            return finding;
    }
    return NULL;
}

bool ra_tensor_has_finding(const RaModelTensor *tensor, RaFindingCode code)
{
    for (guint i = 0; i < tensor->findings->len; i++)
        if (((const RaFinding *)tensor->findings->pdata[i])->code == code)
            return true;
    return false;
}

guint ra_tensor_squeezed_rank(const RaModelTensor *tensor)
{
    guint rank = 0;
    for (guint i = 0; i < tensor->rank; i++)
        rank += tensor->shape[i] > 1;
    return rank;
}

double ra_tensor_rms(const RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    uint64_t finite = stats->blocks - stats->nans - stats->infinities;
    if (finite == 0 || tensor->type->scale == RA_SCALE_NONE)
        return NAN;
    return tensor->type->gain * sqrt(stats->squares / (double)finite);
}

char *ra_tensor_shape_text(const RaModelTensor *tensor)
{
    GString *text = g_string_new(tensor->rank == 0 ? "scalar" : "");
    for (guint i = 0; i < tensor->rank; i++)
        g_string_append_printf(text, "%s%" PRIu64, i > 0 ? " x " : "", tensor->shape[i]);
    return g_string_free(text, FALSE);
}

bool ra_tensor_read(const RaModelTensor *tensor, uint64_t first, size_t count, uint8_t *out,
                    GError **error)
{
    return ra_file_read(tensor->file, tensor->offset + ra_type_bytes(tensor->type, first), out,
                        ra_type_bytes(tensor->type, count), error) ||
           ra_fail_at(error, "%s: tensor %s", tensor->file->path, tensor->name);
}
