#include "tensor/scan/steps.h"

#include "tensor/jobs.h"

enum {
    READ_BYTES = 128 << 10, /* stays in a core's own cache */
    CACHE_LINE = 64,
    PIECE_BYTES = 16 << 20,
    SAMPLE_RUNS = 16,
    SAMPLE_RUN_VALUES = READ_BYTES / 4 / SAMPLE_RUNS,
};

/* Pieces do not depend on the number of threads and are joined in order, so neither does a sum. */
typedef struct {
    RaModelTensor *tensor;
    uint64_t first, blocks;
    RaTally tally;
} Piece;

typedef struct {
    RaModel *model;
    GArray *pieces;
    const RaScanKernels *kernels;
    uint8_t *buffers; /* READ_BYTES for each worker */
} Survey;

static GArray *cut_into_pieces(const RaModel *model)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        if (!tensor->is_readable)
            continue;
        uint64_t blocks = tensor->elements / tensor->type->block_values;
        uint64_t most = PIECE_BYTES / tensor->type->block_bytes;
        for (uint64_t first = 0; first < blocks; first += most) {
            Piece piece = {.tensor = tensor, .first = first, .blocks = MIN(most, blocks - first)};
            g_array_append_val(pieces, piece);
        }
    }
    return pieces;
}

static bool tally_piece(void *data, size_t index, guint worker, GError **error)
{
    const Survey *survey = data;
    Piece *piece = &g_array_index(survey->pieces, Piece, index);
    const RaType *type = piece->tensor->type;
    RaScaleReader reader;
    ra_scale_reader_init(&reader, type);
    uint8_t *bytes = survey->buffers + (size_t)worker * READ_BYTES;
    RaTally tally = {0};
    while (tally.blocks < piece->blocks) {
        size_t blocks = MIN(READ_BYTES / type->block_bytes, piece->blocks - tally.blocks);
        if (!ra_tensor_read(piece->tensor, (piece->first + tally.blocks) * type->block_values,
                            blocks * type->block_values, bytes, error))
            return false;
        ra_tally_add(&tally, &reader, survey->kernels, bytes, blocks);
    }
    piece->tally = tally;
    return true;
}

/* All of a norm or a bias, and evenly spaced runs of a matrix. */
static bool read_sample(const RaModelTensor *tensor, uint8_t *sample, size_t *count, GError **error)
{
    *count = MIN(tensor->elements, SAMPLE_RUNS * SAMPLE_RUN_VALUES);
    if (*count == tensor->elements)
        return ra_tensor_read(tensor, 0, *count, sample, error);
    for (size_t run = 0; run < SAMPLE_RUNS; run++)
        if (!ra_tensor_read(tensor, run * (tensor->elements / SAMPLE_RUNS), SAMPLE_RUN_VALUES,
                            sample + 4 * run * SAMPLE_RUN_VALUES, error))
            return false;
    return true;
}

static bool classify_tensor(void *data, size_t index, guint worker, GError **error)
{
    const Survey *survey = data;
    RaModelTensor *tensor = survey->model->tensors->pdata[index];
    if (tensor->type != ra_type_f32 || tensor->tally.blocks == 0)
        return true;
    uint8_t *sample = survey->buffers + (size_t)worker * READ_BYTES;
    size_t count = 0;
    if (ra_halves_need_sample(&tensor->tally) && !read_sample(tensor, sample, &count, error))
        return false;
    tensor->halves = ra_halves_classify(&tensor->tally, sample, count);
    return true;
}

bool ra_step_survey(RaModel *model, guint threads, GError **error)
{
    g_autoptr(GArray) pieces = cut_into_pieces(model);
    g_autofree uint8_t *room = g_malloc((size_t)threads * READ_BYTES + CACHE_LINE);
    Survey survey = {model, pieces, ra_scan_kernels(ra_processor_best()),
                     room + -(uintptr_t)room % CACHE_LINE};
    if (!ra_jobs_run(tally_piece, &survey, pieces->len, threads, error))
        return false;
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        ra_tally_join(&piece->tensor->tally, &piece->tally);
    }
    return ra_jobs_run(classify_tensor, &survey, model->tensors->len, threads, error);
}
