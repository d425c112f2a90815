#include "tensor/kld/row.h"

#include "tensor/kld/row_reader.h"

#include <math.h>
#include <stdlib.h>

struct RaRowWorkspace {
    RaRowReader readers[RA_SIDES];
    RaKldScratch scratch;
    const RaWindowMatch *match;
    const RaKldKernel *kernel;

    /* State for the row being measured. */
    gint32 target;
    RaRowEvidence evidence[RA_SIDES];
    double log_sums[RA_SIDES]; /* log(sum(exp(value))); subtract it to get log-probabilities */
    RaKldRow row;
};

RaRowWorkspace *ra_row_workspace_new(const RaWindowMatch *match, const RaKldKernel *kernel)
{
    RaRowWorkspace *workspace = aligned_alloc(_Alignof(RaRowWorkspace), sizeof *workspace);
    if (!workspace)
        g_error("out of memory");
    /* The buffers are not cleared, so the pages of an unused buffer are never allocated. */
    for (RaSide side = 0; side < RA_SIDES; side++) {
        workspace->readers[side].file = NULL;
        workspace->readers[side].mapping = (RaFileMapping){0};
    }
    workspace->match = match;
    workspace->kernel = kernel;
    return workspace;
}

void ra_row_workspace_free(RaRowWorkspace *workspace)
{
    for (RaSide side = 0; workspace && side < RA_SIDES; side++)
        ra_row_reader_close(&workspace->readers[side]);
    free(workspace);
}

/* The columns of one block, and a kernel that accepts that number of columns. */
typedef struct {
    size_t start;
    size_t count; /* 0 when no columns remain */
    const RaKldKernel *kernel;
} ColumnRange;

static ColumnRange first_block(const RaRowWorkspace *workspace, size_t start, size_t end)
{
    size_t groups = (end - start) / RA_KLD_LANES;
    if (groups == 0)
        return (ColumnRange){start, end - start, &ra_kld_plain};
    /* Make the blocks equal in size, because a kernel uses the size of the current block to decide
     * how much of the next block to prefetch. */
    size_t blocks = (groups * RA_KLD_LANES + RA_KLD_MAX_BLOCK - 1) / RA_KLD_MAX_BLOCK;
    return (ColumnRange){start, groups / blocks * RA_KLD_LANES, workspace->kernel};
}

static ColumnRange next_block(const RaRowWorkspace *workspace, ColumnRange previous, size_t end)
{
    return first_block(workspace, previous.start + previous.count, end);
}

static bool read_block(RaRowWorkspace *workspace, ColumnRange columns, RaKldBlock *block,
                       GError **error)
{
    RaRowReader *readers = workspace->readers;
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (!ra_row_reader_read(&readers[side], columns.kernel, columns.start, columns.count,
                                error))
            return false;
    *block =
        (RaKldBlock){readers[RA_REFERENCE].values, readers[RA_CANDIDATE].values, columns.count};
    return true;
}

/* The value to which llama.cpp raised all lower log-probabilities in this row, or -inf if it raised
 * none. A row whose codes span less than 16 nats starts at its true minimum. */
static float clamp_floor(const RaRowReader *reader)
{
    bool is_clamped =
        ra_window_is_llama_base(reader->window) && reader->code_scale.scale * UINT16_MAX > 15.999;
    return is_clamped ? reader->code_scale.floor : -INFINITY;
}

/* Updates the row's checksum, top tokens and target log-probabilities from the block that was just
 * read. Returns the block's statistics. */
static RaKldBlockStats update_row(RaRowWorkspace *workspace, ColumnRange columns, RaKldBlock block)
{
    RaKldBlockStats stats = columns.kernel->block_stats(block);
    RaKldChecksum *checksum = &workspace->row.checksum;
    checksum->sum_of_sums += (uint32_t)columns.count * checksum->sum + stats.checksum.sum_of_sums;
    checksum->sum += stats.checksum.sum;
    const RaKldBounds bounds[RA_SIDES] = {stats.reference, stats.candidate};
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaRowReader *reader = &workspace->readers[side];
        RaRowSide *result = &workspace->row.sides[side];
        if (bounds[side].highest > workspace->evidence[side].bounds.highest)
            result->top =
                (guint)(columns.start +
                        columns.kernel->find(reader->values, columns.count, bounds[side].highest));
        ra_row_evidence_add(&workspace->evidence[side], reader->values, columns.count,
                            bounds[side]);
        if (workspace->target != RA_NO_TOKEN &&
            (size_t)workspace->target - columns.start < columns.count) {
            result->target_log_probability =
                reader->values[(size_t)workspace->target - columns.start];
            result->is_target_clamped = isfinite(result->target_log_probability) &&
                                        result->target_log_probability <= clamp_floor(reader);
        }
    }
    return stats;
}

static bool measure_exactly(RaRowWorkspace *workspace, GError **error)
{
    size_t end = workspace->match->vocabulary;
    RaKldPartial total = ra_kld_empty_partial;
    for (ColumnRange columns = first_block(workspace, 0, end); columns.count;
         columns = next_block(workspace, columns, end)) {
        RaKldBlock block;
        if (!read_block(workspace, columns, &block, error))
            return false;
        RaKldBlockStats stats = update_row(workspace, columns, block);
        total = ra_kld_partial_merge(
            total, ra_kld_partial_measure(columns.kernel, block, stats, &workspace->scratch));
    }
    workspace->row.divergence = total.divergence;
    workspace->log_sums[RA_REFERENCE] = total.reference_log_sum;
    workspace->log_sums[RA_CANDIDATE] = total.candidate_log_sum;
    return true;
}

/* The log of the sum of exp(value) over some columns of one side. */
static bool measure_log_sum(RaRowWorkspace *workspace, RaSide side, size_t start, size_t end,
                            double *log_sum, GError **error)
{
    RaRowReader *reader = &workspace->readers[side];
    RaKldPartial total = ra_kld_empty_partial;
    for (ColumnRange columns = first_block(workspace, start, end); columns.count;
         columns = next_block(workspace, columns, end)) {
        if (!ra_row_reader_read(reader, columns.kernel, columns.start, columns.count, error))
            return false;
        RaKldBlock block = {reader->values, reader->values, columns.count};
        RaKldBlockStats stats = columns.kernel->block_stats(block);
        total = ra_kld_partial_merge(
            total, ra_kld_partial_measure(columns.kernel, block, stats, &workspace->scratch));
    }
    *log_sum = total.reference_log_sum;
    return true;
}

/* Rereads a row whose result is not finite, and sets an error that gives the cause. Always returns
 * false. */
static bool explain_non_finite(RaRowWorkspace *workspace, GError **error)
{
    size_t end = workspace->match->vocabulary;
    size_t masked = 0;
    float masked_logit = -INFINITY;
    for (ColumnRange columns = first_block(workspace, 0, end); columns.count;
         columns = next_block(workspace, columns, end)) {
        RaKldBlock block;
        if (!read_block(workspace, columns, &block, error))
            return false;
        for (size_t i = 0; i < columns.count; i++) {
            for (RaRowReader *reader = workspace->readers; reader < workspace->readers + RA_SIDES;
                 reader++)
                if (!(reader->values[i] < INFINITY))
                    return ra_fail(error, "the logit of token %zu is %s", columns.start + i,
                                   isnan(reader->values[i]) ? "NaN" : "+inf") ||
                           ra_row_reader_prefix_error(reader, error);
            if (block.candidate[i] == -INFINITY && block.reference[i] > masked_logit) {
                masked = columns.start + i;
                masked_logit = block.reference[i];
            }
        }
    }
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (workspace->log_sums[side] == -INFINITY)
            return ra_fail(error, "every logit is -inf") ||
                   ra_row_reader_prefix_error(&workspace->readers[side], error);
    ra_fail(error,
            "token %zu is masked with -inf here but not in the reference, so the divergence is "
            "infinite. If the token is padding, give the vocabulary size with --vocab",
            masked);
    return ra_row_reader_prefix_error(&workspace->readers[RA_CANDIDATE], error);
}

static bool sum_above_cutoff(RaRowWorkspace *workspace, RaKldShifts shifts,
                             RaKldTruncatedSums *totals, GError **error)
{
    float floor = clamp_floor(&workspace->readers[RA_CANDIDATE]);
    size_t end = workspace->match->vocabulary;
    for (ColumnRange columns = first_block(workspace, 0, end); columns.count;
         columns = next_block(workspace, columns, end)) {
        RaKldBlock block;
        if (!read_block(workspace, columns, &block, error))
            return false;
        update_row(workspace, columns, block);
        RaKldTruncatedSums sums = columns.kernel->truncated_sums(block, shifts, floor);
        totals->divergence += sums.divergence;
        totals->reference_mass += sums.reference_mass;
        totals->candidate_mass += sums.candidate_mass;
        totals->clamped_mass += sums.clamped_mass;
    }
    return true;
}

/* llama.cpp's files have no checksum, but the probabilities of a damaged row rarely sum to 1. */
static bool check_total_probability(const RaRowWorkspace *workspace, RaKldTruncatedSums totals,
                                    GError **error)
{
    double tolerance =
        0.01 + workspace->readers[RA_REFERENCE].window->width * exp((double)RA_KLD_CUTOFF);
    bool is_reference_wrong = fabs(totals.reference_mass - 1) > tolerance;
    if (!is_reference_wrong && totals.candidate_mass < 1 + tolerance)
        return true;
    ra_fail(error, "the probabilities sum to %.3g instead of 1, so the file is probably damaged",
            is_reference_wrong ? totals.reference_mass : totals.candidate_mass);
    return ra_row_reader_prefix_error(
        &workspace->readers[is_reference_wrong ? RA_REFERENCE : RA_CANDIDATE], error);
}

/* Computes the divergence as llama.cpp does, over the tokens above its cutoff. A llama.cpp row is
 * not normalised again: it already holds log-probabilities, and the clamped ones are too high, so
 * normalising would distort the others. */
static bool measure_as_llama_cpp(RaRowWorkspace *workspace, GError **error)
{
    double *log_sums = workspace->log_sums;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaRowReader *reader = &workspace->readers[side];
        log_sums[side] = 0;
        if (ra_window_is_llama_base(reader->window))
            workspace->row.sides[side].code_range = reader->code_scale.scale * UINT16_MAX;
        else if (!measure_log_sum(workspace, side, 0, workspace->match->vocabulary, &log_sums[side],
                                  error))
            return false;
    }
    if (!isfinite(log_sums[RA_REFERENCE] + log_sums[RA_CANDIDATE]))
        return explain_non_finite(workspace, error);
    RaKldShifts shifts = {(float)log_sums[RA_REFERENCE], (float)log_sums[RA_CANDIDATE]};
    RaKldTruncatedSums totals = {0};
    if (!sum_above_cutoff(workspace, shifts, &totals, error))
        return false;
    /* Correct for the error made in rounding the shifts to floats. */
    double reference_rounding = shifts.reference - log_sums[RA_REFERENCE];
    double candidate_rounding = shifts.candidate - log_sums[RA_CANDIDATE];
    totals.reference_mass *= exp(reference_rounding);
    totals.candidate_mass *= exp(candidate_rounding);
    double sum = totals.divergence * exp(reference_rounding) +
                 totals.reference_mass * (reference_rounding - candidate_rounding);
    if (!isfinite(sum))
        return explain_non_finite(workspace, error);
    workspace->row.divergence = fmax(sum, 0);
    /* No term of p log(p/q) - p + q is negative, so leaving some out gives a lower bound. */
    workspace->row.bias =
        (RaLlamaBias){1 - totals.reference_mass, totals.clamped_mass,
                      fmax(sum - totals.reference_mass + totals.candidate_mass, 0)};
    return check_total_probability(workspace, totals, error);
}

static bool measure_padding(RaRowWorkspace *workspace, RaSide side, GError **error)
{
    const RaRowReader *reader = &workspace->readers[side];
    guint vocabulary = workspace->match->vocabulary;
    double log_sum = 0;
    if (!measure_log_sum(workspace, side, vocabulary, reader->window->width, &log_sum, error))
        return false;
    double probability = 1 / (1 + exp(workspace->log_sums[side] - log_sum));
    workspace->row.sides[side].padding = isnan(probability) ? INFINITY : probability;
    /* If the vocabulary size was stated, the padding may contain anything. The exception is a
     * llama.cpp row, which cannot be normalised again without its padding. */
    bool is_llama_base = ra_window_is_llama_base(reader->window);
    if (probability <= RA_MAX_PADDING_PROBABILITY ||
        (workspace->match->is_vocabulary_stated && !is_llama_base))
        return true;
    ra_fail(error,
            "columns %u to %u have a total probability of %.3g, which is too much for padding%s",
            vocabulary, reader->window->width - 1, is_llama_base ? exp(log_sum) : probability,
            is_llama_base ? "" : ". To ignore these columns anyway, give --vocab");
    return ra_row_reader_prefix_error(reader, error);
}

static bool measure_row(RaRowWorkspace *workspace, const RaWindowPair *pair, guint index,
                        RaKldRow *row, GError **error)
{
    workspace->target = ra_pair_target(pair, index);
    workspace->row =
        (RaKldRow){.sides = {{.target_log_probability = NAN}, {.target_log_probability = NAN}}};
    bool has_llama_base = false;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        workspace->evidence[side] = RA_ROW_EVIDENCE_INIT;
        has_llama_base |= ra_window_is_llama_base(pair->windows[side]);
        if (!ra_row_reader_seek(&workspace->readers[side], pair->first_rows[side] + index, error))
            return false;
    }
    if (!(has_llama_base ? measure_as_llama_cpp : measure_exactly)(workspace, error))
        return false;
    if (!isfinite(workspace->row.divergence + workspace->log_sums[RA_REFERENCE] +
                  workspace->log_sums[RA_CANDIDATE]))
        return explain_non_finite(workspace, error);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        workspace->row.sides[side].target_log_probability -= workspace->log_sums[side];
        workspace->row.sides[side].content = ra_row_content(&workspace->evidence[side]);
        if (pair->windows[side]->width > workspace->match->vocabulary &&
            !measure_padding(workspace, side, error))
            return false;
    }
    *row = workspace->row;
    return true;
}

typedef struct {
    RaRowWorkspace *workspace;
    RaRowRange range;
    GError **error;
    bool succeeded;
} MappedAttempt;

static bool measure_range(RaRowWorkspace *workspace, RaRowRange range, GError **error)
{
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (!ra_row_reader_open(&workspace->readers[side], range.pair->windows[side],
                                range.pair->first_rows[side] + range.first,
                                range.uses_mapping ? range.count : 0, error))
            return false;
    for (guint i = 0; i < range.count; i++)
        if (!measure_row(workspace, range.pair, range.first + i, &range.rows[i], error))
            return false;
    return ra_row_reader_check_not_truncated(&workspace->readers[RA_REFERENCE], error) &&
           ra_row_reader_check_not_truncated(&workspace->readers[RA_CANDIDATE], error);
}

static void attempt_mapped(void *data)
{
    MappedAttempt *attempt = data;
    attempt->succeeded = measure_range(attempt->workspace, attempt->range, attempt->error);
}

bool ra_rows_measure(RaRowWorkspace *workspace, RaRowRange range, GError **error)
{
    MappedAttempt attempt = {workspace, range, error, false};
    if (range.uses_mapping && ra_mapping_guard(attempt_mapped, &attempt))
        return attempt.succeeded;
    /* Mapping is off or raised SIGBUS. Ordinary reads give the cause and place of any error. */
    range.uses_mapping = false;
    return measure_range(workspace, range, error);
}
