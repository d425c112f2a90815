/* A scan as schemas/scan.schema.json describes it. */
#include "report/scan_report.h"

#include "base/json/print.h"
#include "base/number.h"

#include <math.h>

enum { DIGITS = 6 };

/* A path need not be UTF-8, and JSON must be. */
static void add_text(cJSON *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    if (valid)
        cJSON_AddStringToObject(object, key, valid);
}

static void add_figure(cJSON *object, const char *key, double value)
{
    if (isfinite(value))
        cJSON_AddNumberToObject(object, key, ra_number_round(value, DIGITS));
}

static void add_model(cJSON *root, const char *key, const RaModel *model)
{
    cJSON *object = cJSON_AddObjectToObject(root, key);
    add_text(object, "path", model->path);
    add_text(object, "format", ra_model_format_words[model->format]);
    add_text(object, "architecture", model->architecture);
    cJSON *files = cJSON_AddArrayToObject(object, "files");
    for (guint i = 0; i < model->files->len; i++) {
        const RaFile *file = model->files->pdata[i];
        cJSON *entry = cJSON_CreateObject();
        add_text(entry, "path", file->path);
        cJSON_AddNumberToObject(entry, "bytes", (double)file->size);
        cJSON_AddItemToArray(files, entry);
    }
}

static void add_counts(cJSON *root, const RaScan *scan)
{
    cJSON *counts = cJSON_AddObjectToObject(root, "counts");
    cJSON_AddNumberToObject(counts, "tensors", scan->model->tensors->len);
    cJSON_AddNumberToObject(counts, "checked", scan->checked);
    for (int match = 0; scan->source && match < RA_MATCH_COUNT; match++)
        cJSON_AddNumberToObject(counts, ra_match_words[match], scan->matches[match]);
}

static void add_findings(cJSON *object, const GPtrArray *findings, bool with_subject)
{
    cJSON *list = cJSON_AddArrayToObject(object, "findings");
    for (guint i = 0; i < findings->len; i++) {
        const RaScanFinding *finding = findings->pdata[i];
        cJSON *entry = cJSON_CreateObject();
        add_text(entry, "code", ra_found_code(finding->what));
        add_text(entry, "severity", ra_scan_decision_words[ra_found_severity(finding->what)]);
        add_text(entry, "file", with_subject ? finding->file : NULL);
        add_text(entry, "tensor", with_subject ? finding->tensor : NULL);
        add_text(entry, "message", finding->message);
        cJSON_AddItemToArray(list, ra_json_compact(entry));
    }
}

static cJSON *write_family(const RaFamily *family)
{
    cJSON *object = cJSON_CreateObject();
    add_text(object, "name", family->name);
    cJSON_AddNumberToObject(object, "tensors", family->members->len);
    add_figure(object, "rms", family->rms);
    if (family->kinds[RA_F32_NONE] == family->members->len)
        return object;
    cJSON *f32 = cJSON_AddObjectToObject(object, "f32");
    cJSON *kinds = cJSON_AddObjectToObject(f32, "kinds");
    for (int kind = RA_F32_NONE + 1; kind < RA_F32_KIND_COUNT; kind++)
        if (family->kinds[kind] > 0)
            cJSON_AddNumberToObject(kinds, ra_f32_kind_words[kind], family->kinds[kind]);
    add_figure(f32, "zero_low_share", family->zero_low_share);
    add_figure(f32, "rms_as_f32", family->f32_rms);
    add_figure(f32, "rms_as_f16", family->f16_rms);
    add_figure(f32, "ratio", family->f16_to_f32_ratio);
    return object;
}

static void add_halves(cJSON *object, const RaModelTensor *tensor)
{
    cJSON *f32 = cJSON_AddObjectToObject(object, "f32");
    add_text(f32, "kind", ra_f32_kind_words[tensor->f32.kind]);
    add_figure(f32, "zero_low_share", ra_f32_zero_low_share(&tensor->stats));
    add_figure(f32, "rms_as_f32", ra_tensor_rms(tensor));
    add_figure(f32, "rms_as_f16", ra_f32_rms_as_f16(&tensor->stats));
}

static void add_against(cJSON *object, const RaSourceComparison *comparison)
{
    cJSON *entry = cJSON_AddObjectToObject(object, "against");
    add_text(entry, "match", ra_match_words[comparison->match]);
    add_text(entry, "source", comparison->source ? comparison->source->name : NULL);
    add_text(entry, "obstacle", comparison->skip_reason);
    add_figure(entry, "relative_error", comparison->relative_error);
    add_figure(entry, "largest_error", comparison->largest_error);
}

static cJSON *write_tensor(const RaScan *scan, const RaModelTensor *tensor)
{
    cJSON *object = cJSON_CreateObject();
    add_text(object, "name", tensor->name);
    add_text(object, "type", tensor->type_name);
    cJSON *shape = cJSON_AddArrayToObject(object, "shape");
    for (guint i = 0; i < tensor->rank; i++)
        cJSON_AddItemToArray(shape, cJSON_CreateNumber((double)tensor->shape[i]));
    cJSON_AddNumberToObject(object, "elements", (double)tensor->elements);
    cJSON_AddBoolToObject(object, "checked", tensor->is_readable);
    if (tensor->is_readable)
        add_figure(object, ra_type_is_quantised(tensor->type) ? "rms_estimate" : "rms",
                   ra_tensor_rms(tensor));
    if (tensor->f32.kind)
        add_halves(object, tensor);
    if (scan->source)
        add_against(object, &tensor->comparison);
    add_findings(object, tensor->findings, false);
    return object;
}

void ra_render_scan_json(const RaScan *scan, const GPtrArray *listed, GString *out)
{
    g_autoptr(cJSON) root = cJSON_CreateObject();
    add_text(root, "schema", RA_SCAN_SCHEMA);
    add_text(root, "decision", ra_scan_decision_words[scan->decision]);
    add_text(root, "reason", scan->reason);
    add_findings(root, scan->findings, true);
    add_model(root, "model", scan->model);
    if (scan->source)
        add_model(root, "source", scan->source);
    add_counts(root, scan);
    cJSON *families = cJSON_AddArrayToObject(root, "families");
    for (guint i = 0; i < scan->families->len; i++)
        cJSON_AddItemToArray(families, ra_json_compact(write_family(scan->families->pdata[i])));
    cJSON *tensors = cJSON_AddArrayToObject(root, "tensors");
    for (guint i = 0; i < listed->len; i++)
        cJSON_AddItemToArray(tensors, ra_json_compact(write_tensor(scan, listed->pdata[i])));
    ra_json_print(out, root, 2);
}
