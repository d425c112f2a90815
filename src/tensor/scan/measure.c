#include "tensor/scan/measure.h"

#include "tensor/jobs.h"

enum {
    READ_BYTES = 128 << 10, /* small enough to stay in one core's cache */
    CACHE_LINE = 64,
    CHUNK_BYTES = 16 << 20,
    SAMPLE_SLICES = 16,
    SLICE_VALUES = READ_BYTES / 4 / SAMPLE_SLICES,
};

/* The part of a tensor that one job reads. Chunks have a fixed size and are merged in order, so the
 * sums do not depend on the number of threads. */
typedef struct {
    RaModelTensor *tensor;
    uint64_t first, blocks;
    RaBlockStats stats;
} Chunk;

typedef struct {
    RaModel *model;
    GArray *chunks;
    const RaScanKernels *kernels;
    uint8_t *buffers; /* READ_BYTES for each worker */
} Measurement;

static GArray *split_into_chunks(const RaModel *model)
{
    GArray *chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        if (!tensor->is_readable)
            continue;
        uint64_t blocks = tensor->elements / tensor->type->block_values;
        uint64_t max_blocks = CHUNK_BYTES / tensor->type->block_bytes;
        for (uint64_t first = 0; first < blocks; first += max_blocks) {
            Chunk chunk = {
                .tensor = tensor, .first = first, .blocks = MIN(max_blocks, blocks - first)};
            g_array_append_val(chunks, chunk);
        }
    }
    return chunks;
}

static bool measure_chunk(void *data, size_t index, guint worker, GError **error)
{
    const Measurement *measurement = data;
    Chunk *chunk = &g_array_index(measurement->chunks, Chunk, index);
    const RaType *type = chunk->tensor->type;
    RaScaleReader reader;
    ra_scale_reader_init(&reader, type);
    uint8_t *bytes = measurement->buffers + (size_t)worker * READ_BYTES;
    RaBlockStats stats = {0};
    while (stats.blocks < chunk->blocks) {
        size_t blocks = MIN(READ_BYTES / type->block_bytes, chunk->blocks - stats.blocks);
        if (!ra_tensor_read(chunk->tensor, (chunk->first + stats.blocks) * type->block_values,
                            blocks * type->block_values, bytes, error))
            return false;
        ra_block_stats_add(&stats, &reader, measurement->kernels, bytes, blocks);
    }
    chunk->stats = stats;
    return true;
}

/* Reads a small F32 tensor completely, and a large one as evenly spaced slices. */
static bool read_sample(const RaModelTensor *tensor, uint8_t *sample, size_t *count, GError **error)
{
    *count = MIN(tensor->elements, SAMPLE_SLICES * SLICE_VALUES);
    if (*count == tensor->elements)
        return ra_tensor_read(tensor, 0, *count, sample, error);
    for (size_t slice = 0; slice < SAMPLE_SLICES; slice++)
        if (!ra_tensor_read(tensor, slice * (tensor->elements / SAMPLE_SLICES), SLICE_VALUES,
                            sample + 4 * slice * SLICE_VALUES, error))
            return false;
    return true;
}

static bool diagnose_f32(void *data, size_t index, guint worker, GError **error)
{
    const Measurement *measurement = data;
    RaModelTensor *tensor = measurement->model->tensors->pdata[index];
    if (tensor->type != ra_type_f32 || tensor->stats.blocks == 0)
        return true;
    uint8_t *sample = measurement->buffers + (size_t)worker * READ_BYTES;
    size_t count = 0;
    if (ra_f32_needs_sample(&tensor->stats) && !read_sample(tensor, sample, &count, error))
        return false;
    tensor->f32 = ra_f32_diagnose(&tensor->stats, sample, count);
    return true;
}

bool ra_scan_measure(RaModel *model, guint threads, GError **error)
{
    g_autoptr(GArray) chunks = split_into_chunks(model);
    g_autofree uint8_t *scratch = g_malloc((size_t)threads * READ_BYTES + CACHE_LINE);
    uint8_t *aligned_scratch = scratch + -(uintptr_t)scratch % CACHE_LINE;
    Measurement measurement = {model, chunks, ra_scan_kernels(ra_processor_best()),
                               aligned_scratch};
    if (!ra_jobs_run(measure_chunk, &measurement, chunks->len, threads, error))
        return false;
    for (guint i = 0; i < chunks->len; i++) {
        const Chunk *chunk = &g_array_index(chunks, Chunk, i);
        ra_block_stats_merge(&chunk->tensor->stats, &chunk->stats);
    }
    return ra_jobs_run(diagnose_f32, &measurement, model->tensors->len, threads, error);
}
