#include "tensor/scan/model/load.h"

#include "base/os/output.h"
#include "tensor/gguf/header.h"
#include "tensor/scan/model/locate.h"
#include "tensor/scan/model/shards.h"

static RaModelFormat format_of(const RaFile *file)
{
    if (ra_gguf_recognise(file))
        return RA_MODEL_GGUF;
    return ra_safetensors_recognise(file) ? RA_MODEL_SAFETENSORS : RA_MODEL_UNKNOWN;
}

static const RaFindingCode findings_by_content[] = {
    [RA_CONTENT_UNKNOWN] = RA_FINDING_SCAN_UNKNOWN_FORMAT,
    [RA_CONTENT_ZIP] = RA_FINDING_SCAN_ZIP_ARCHIVE,
    [RA_CONTENT_EMPTY] = RA_FINDING_SCAN_EMPTY_FILE,
    [RA_CONTENT_LFS_POINTER] = RA_FINDING_SCAN_LFS_POINTER,
    [RA_CONTENT_WEB_PAGE] = RA_FINDING_SCAN_WEB_PAGE,
    [RA_CONTENT_SERVER_ERROR] = RA_FINDING_SCAN_SERVER_ERROR,
};

static bool is_failed_download(RaFileContent content)
{
    return content != RA_CONTENT_UNKNOWN && content != RA_CONTENT_ZIP;
}

/* Handles a file in neither format. If it should have been a model, or is a failed download, that
 * is a finding. Otherwise the user named the wrong file, which is an error. */
static bool reject_file(RaModel *model, const RaFile *file, bool is_model_expected, GError **error)
{
    RaFileContent content = ra_file_identify(file);
    if (is_model_expected || is_failed_download(content)) {
        ra_model_report_file(model, file->path, findings_by_content[content], NULL);
        return true;
    }
    const char *description = ra_file_describe_content(file);
    return ra_fail(error, "%s: is %s. Only GGUF and safetensors files can be scanned", file->path,
                   description ? description : "in an unknown format");
}

static bool read_file(RaModel *model, const char *path, bool is_model_expected, RaSplitInfo *split,
                      GError **error)
{
    const RaFile *file = ra_model_add_file(model, path, error);
    if (!file)
        return false;
    RaModelFormat format = format_of(file);
    if (format == RA_MODEL_UNKNOWN)
        return reject_file(model, file, is_model_expected, error);
    if (model->format != RA_MODEL_UNKNOWN && model->format != format) {
        ra_model_report_file(model, path, RA_FINDING_SCAN_WRONG_SHARD_FORMAT, NULL);
        return true;
    }
    model->format = format;
    return format == RA_MODEL_GGUF ? ra_shard_read_gguf(model, file, split, error)
                                   : ra_shard_read_safetensors(model, file, error);
}

static bool read_shard(RaModel *model, const char *path, RaSplitInfo *split, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return read_file(model, path, true, split, error);
    ra_model_report_file(model, path, RA_FINDING_SCAN_MISSING_SHARD, NULL);
    return true;
}

static bool read_single_file(RaModel *model, const char *path, GError **error)
{
    bool is_model_expected =
        g_str_has_suffix(path, ".gguf") || g_str_has_suffix(path, ".safetensors");
    RaSplitInfo split = {0};
    if (!read_file(model, path, is_model_expected, &split, error))
        return false;
    if (split.count > 1)
        ra_model_report_file(
            model, path, RA_FINDING_SCAN_RENAMED_SHARD,
            RA_ARGS(ra_arg_count("number", split.number), ra_arg_count("shards", split.count)));
    return true;
}

static bool read_numbered_shards(RaModel *model, const RaShardName *name, GError **error)
{
    uint64_t expected_tensors = 0;
    for (guint number = 1; number <= name->count; number++) {
        g_autofree char *path = ra_shard_name_sibling(name, number);
        RaSplitInfo split = {0};
        if (!read_shard(model, path, &split, error))
            return false;
        if (!split.is_read)
            continue;
        if (expected_tensors == 0)
            expected_tensors = split.tensors;
        if (split.number != number || split.count != name->count)
            ra_model_report_file(
                model, path, RA_FINDING_SCAN_WRONG_SHARD_NUMBER,
                RA_ARGS(ra_arg_count("number", split.number), ra_arg_count("shards", split.count)));
        else if (split.tensors != expected_tensors && split.tensors > 0)
            ra_model_report_file(model, path, RA_FINDING_SCAN_SHARD_OF_OTHER_MODEL,
                                 RA_ARGS(ra_arg_count("tensors", split.tensors),
                                         ra_arg_count("expected", expected_tensors)));
    }
    if (expected_tensors > 0 && expected_tensors != model->tensors->len &&
        !ra_model_first_fault(model))
        ra_model_report_file(model, model->path, RA_FINDING_SCAN_WRONG_TENSOR_COUNT,
                             RA_ARGS(ra_arg_count("tensors", model->tensors->len),
                                     ra_arg_count("expected", expected_tensors)));
    return true;
}

static bool read_indexed_shards(RaModel *model, const char *path, GError **error)
{
    const RaFile *file = ra_model_add_file(model, path, error);
    if (!file)
        return false;
    if (is_failed_download(ra_file_identify(file)))
        return reject_file(model, file, true, error);
    g_autoptr(GArray) index = ra_index_read(path, error);
    const char *shard = NULL;
    /* If a whole shard is missing or damaged, its tensors are not reported one by one. */
    bool is_shard_reported = false;
    for (guint i = 0; index && i < index->len; i++) {
        const RaIndexEntry *entry = &g_array_index(index, RaIndexEntry, i);
        if (!shard || !g_str_equal(shard, entry->path)) {
            shard = entry->path;
            guint findings_before = model->findings->len;
            guint tensors_before = model->tensors->len;
            if (!read_shard(model, shard, &(RaSplitInfo){0}, error))
                return false;
            is_shard_reported =
                model->findings->len > findings_before && model->tensors->len == tensors_before;
        }
        const RaModelTensor *tensor = g_hash_table_lookup(model->by_name, entry->tensor);
        if (!is_shard_reported && (!tensor || !g_str_equal(tensor->file->path, shard)))
            ra_model_report_absent_tensor(model, shard, entry->tensor,
                                          RA_FINDING_SCAN_NOT_IN_INDEXED_SHARD,
                                          RA_ARGS(ra_arg_text("shard", shard)));
    }
    return index != NULL;
}

static bool read_files(RaModel *model, const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".json"))
        return read_indexed_shards(model, path, error);
    g_auto(RaShardName) name = {0};
    if (ra_shard_name_parse(path, &name) && name.number >= 1 && name.number <= name.count &&
        g_file_test(path, G_FILE_TEST_EXISTS))
        return read_numbered_shards(model, &name, error);
    return read_single_file(model, path, error);
}

static RaModel *load_from(const char *start, const char *path, GError **error)
{
    g_autoptr(RaModel) model = ra_model_new(path);
    return read_files(model, start, error) ? g_steal_pointer(&model) : NULL;
}

static bool has_file(const RaModel *model, const char *path)
{
    for (guint i = 0; i < model->files->len; i++)
        if (ra_output_same_file(((const RaFile *)model->files->pdata[i])->path, path))
            return true;
    return false;
}

RaModel *ra_model_load(const char *path, GError **error)
{
    g_autofree char *start = ra_locate_model(path, error);
    g_autoptr(RaModel) model = start ? load_from(start, path, error) : NULL;
    /* The index beside a shard may belong to other shards. If it does not list the file that the
     * user named, ignore the index. */
    if (model && !g_file_test(path, G_FILE_TEST_IS_DIR) && !has_file(model, path))
        return load_from(path, path, error);
    return g_steal_pointer(&model);
}
