#include "tensor/scan/model/load.h"

#include "base/os/output.h"
#include "tensor/gguf/header.h"
#include "tensor/scan/model/locate.h"
#include "tensor/scan/model/shards.h"

#include <inttypes.h>

static RaModelFormat format_of(const RaFile *file)
{
    if (ra_gguf_recognise(file))
        return RA_MODEL_GGUF;
    return ra_safetensors_recognise(file) ? RA_MODEL_SAFETENSORS : RA_MODEL_UNKNOWN;
}

/* A file that is neither format is a fault only if it stands where a model should. */
static bool reject_file(RaModel *model, const RaFile *file, bool is_model_expected, GError **error)
{
    const char *stand_in = ra_file_stand_in(file);
    const char *what = stand_in ? stand_in : "neither GGUF nor safetensors, by its first bytes";
    if (!is_model_expected && !ra_file_failed_download(file))
        return ra_fail(error, "%s: is %s%s", file->path, what,
                       stand_in ? ". Only GGUF and safetensors can be scanned" : "");
    ra_model_report_file(model, file->path, NULL, RA_FOUND_NOT_A_MODEL, "is %s", what);
    return true;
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
        ra_model_report_file(model, path, NULL, RA_FOUND_WRONG_SHARD,
                             "is not in the format of the shards before it");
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
    ra_model_report_file(model, path, NULL, RA_FOUND_MISSING_SHARD, "is missing");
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
        ra_model_report_file(model, path, NULL, RA_FOUND_MISSING_SHARD,
                             "is shard %" PRIu64 " of %" PRIu64
                             ", and its name does not lead to the others",
                             split.number, split.count);
    return true;
}

static bool read_numbered_shards(RaModel *model, const RaShardName *name, GError **error)
{
    uint64_t tensors = 0;
    for (guint number = 1; number <= name->count; number++) {
        g_autofree char *path = ra_shard_name_sibling(name, number);
        RaSplitInfo split = {0};
        if (!read_shard(model, path, &split, error))
            return false;
        if (!split.is_read)
            continue;
        tensors = tensors > 0 ? tensors : split.tensors;
        if (split.number != number || split.count != name->count)
            ra_model_report_file(model, path, NULL, RA_FOUND_WRONG_SHARD,
                                 "is shard %" PRIu64 " of %" PRIu64 " by its header", split.number,
                                 split.count);
        else if (split.tensors != tensors && split.tensors > 0)
            ra_model_report_file(model, path, NULL, RA_FOUND_WRONG_SHARD,
                                 "is from a model of %" PRIu64
                                 " tensors, and the shards before it from one of %" PRIu64,
                                 split.tensors, tensors);
    }
    if (tensors > 0 && tensors != model->tensors->len && !ra_model_first_fault(model))
        ra_model_report_file(model, model->path, NULL, RA_FOUND_WRONG_SHARD,
                             "has %u tensors in its shards, and should have %" PRIu64,
                             model->tensors->len, tensors);
    return true;
}

static bool read_indexed_shards(RaModel *model, const char *path, GError **error)
{
    const RaFile *file = ra_model_add_file(model, path, error);
    if (!file)
        return false;
    if (ra_file_failed_download(file))
        return reject_file(model, file, true, error);
    g_autoptr(GArray) index = ra_index_read(path, error);
    const char *shard = NULL;
    bool is_shard_reported = false; /* what the shard lacks, by a finding about the whole of it */
    for (guint i = 0; index && i < index->len; i++) {
        const RaIndexEntry *entry = &g_array_index(index, RaIndexEntry, i);
        if (!shard || !g_str_equal(shard, entry->path)) {
            shard = entry->path;
            guint findings = model->findings->len;
            guint tensors = model->tensors->len;
            if (!read_shard(model, shard, &(RaSplitInfo){0}, error))
                return false;
            is_shard_reported = model->findings->len > findings && model->tensors->len == tensors;
        }
        const RaModelTensor *tensor = g_hash_table_lookup(model->by_name, entry->tensor);
        if (!is_shard_reported && (!tensor || !g_str_equal(tensor->file->path, shard)))
            ra_model_report_file(model, shard, entry->tensor, RA_FOUND_MISSING_TENSOR,
                                 "is not in %s, where the index puts it", shard);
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
    /* An index that was left by another set of shards must not stand in for the file asked for. */
    if (model && !g_file_test(path, G_FILE_TEST_IS_DIR) && !has_file(model, path))
        return load_from(path, path, error);
    return g_steal_pointer(&model);
}
