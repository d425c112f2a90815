#include "tensor/kld/row.h"

#include "tensor/kld/row_reader.h"

#include <math.h>
#include <stdlib.h>

struct RaRowMeter {
    RaRowReader readers[RA_SIDES];
    RaKldScratch scratch;
    const RaWindowMatch *lineup;
    const RaKldKernel *kernel;

    /* Of the row in hand. */
    gint32 target;
    float highest[RA_SIDES];
    double masses[RA_SIDES]; /* what turns a side's values into log-probabilities */
    RaKldRow row;
};

RaRowMeter *ra_row_meter_new(const RaWindowMatch *lineup, const RaKldKernel *kernel)
{
    RaRowMeter *meter = aligned_alloc(_Alignof(RaRowMeter), sizeof *meter);
    if (!meter)
        g_error("out of memory");
    /* The buffers stay untouched, so that those which a format does not need take no memory. */
    for (RaSide side = 0; side < RA_SIDES; side++) {
        meter->readers[side].file = NULL;
        meter->readers[side].mapping = (RaFileMapping){0};
    }
    meter->lineup = lineup;
    meter->kernel = kernel;
    return meter;
}

void ra_row_meter_free(RaRowMeter *meter)
{
    for (RaSide side = 0; meter && side < RA_SIDES; side++)
        ra_row_reader_close(&meter->readers[side]);
    free(meter);
}

/* Some columns of a row, and the kernel that can take that many. */
typedef struct {
    size_t start;
    size_t count; /* 0 past the end */
    const RaKldKernel *kernel;
} Stretch;

static Stretch stretch_from(const RaRowMeter *meter, size_t start, size_t end)
{
    size_t groups = (end - start) / RA_KLD_LANES;
    if (groups == 0)
        return (Stretch){start, end - start, &ra_kld_plain};
    /* Blocks of one size, since a kernel fetches as much of the next as it has of its own. */
    size_t blocks = (groups * RA_KLD_LANES + RA_KLD_BLOCK - 1) / RA_KLD_BLOCK;
    return (Stretch){start, groups / blocks * RA_KLD_LANES, meter->kernel};
}

static Stretch stretch_after(const RaRowMeter *meter, Stretch last, size_t end)
{
    return stretch_from(meter, last.start + last.count, end);
}

static bool read_both(RaRowMeter *meter, Stretch at, RaKldBlock *block, GError **error)
{
    RaRowReader *readers = meter->readers;
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (!ra_row_reader_read(&readers[side], at.kernel, at.start, at.count, error))
            return false;
    *block = (RaKldBlock){readers[RA_REFERENCE].values, readers[RA_CANDIDATE].values, at.count};
    return true;
}

/* The value that stands for itself and all below it. Codes that span less than 16 nats start at the
 * row's true lowest. */
static float clamp_of(const RaRowReader *reader)
{
    bool is_clamped =
        ra_window_is_coded(reader->window) && reader->range.scale * UINT16_MAX > 15.999;
    return is_clamped ? reader->range.floor : -INFINITY;
}

/* Surveys the block that was just read, and keeps what the row needs of it. */
static RaKldSurvey take_note(RaRowMeter *meter, Stretch at, RaKldBlock block)
{
    RaKldSurvey survey = at.kernel->survey(block);
    RaKldChecksum *checksum = &meter->row.checksum;
    checksum->sum_of_sums += (uint32_t)at.count * checksum->sum + survey.checksum.sum_of_sums;
    checksum->sum += survey.checksum.sum;
    const float highest[RA_SIDES] = {survey.reference.highest, survey.candidate.highest};
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaRowReader *reader = &meter->readers[side];
        RaRowSide *found = &meter->row.sides[side];
        if (highest[side] > meter->highest[side]) {
            meter->highest[side] = highest[side];
            found->top =
                (guint)(at.start + at.kernel->find(reader->values, at.count, highest[side]));
        }
        if (meter->target != RA_NO_TOKEN && (size_t)meter->target - at.start < at.count) {
            found->target = reader->values[(size_t)meter->target - at.start];
            found->is_target_clamped = isfinite(found->target) && found->target <= clamp_of(reader);
        }
    }
    return survey;
}

static bool measure_exactly(RaRowMeter *meter, GError **error)
{
    size_t end = meter->lineup->vocabulary;
    RaKldPart whole = ra_kld_no_part;
    for (Stretch at = stretch_from(meter, 0, end); at.count; at = stretch_after(meter, at, end)) {
        RaKldBlock block;
        if (!read_both(meter, at, &block, error))
            return false;
        RaKldSurvey survey = take_note(meter, at, block);
        whole =
            ra_kld_part_join(whole, ra_kld_part_measure(at.kernel, block, survey, &meter->scratch));
    }
    meter->row.divergence = whole.divergence;
    meter->masses[RA_REFERENCE] = whole.reference_mass;
    meter->masses[RA_CANDIDATE] = whole.candidate_mass;
    return true;
}

/* The log of the sum of exp(value) over some columns of one side. */
static bool measure_mass(RaRowMeter *meter, RaSide side, size_t start, size_t end, double *mass,
                         GError **error)
{
    RaRowReader *reader = &meter->readers[side];
    RaKldPart whole = ra_kld_no_part;
    for (Stretch at = stretch_from(meter, start, end); at.count;
         at = stretch_after(meter, at, end)) {
        if (!ra_row_reader_read(reader, at.kernel, at.start, at.count, error))
            return false;
        RaKldBlock block = {reader->values, reader->values, at.count};
        RaKldSurvey survey = at.kernel->survey(block);
        whole =
            ra_kld_part_join(whole, ra_kld_part_measure(at.kernel, block, survey, &meter->scratch));
    }
    *mass = whole.reference_mass;
    return true;
}

/* Fails, with the reason that a side has no distribution or that the divergence is not finite. */
static bool diagnose(RaRowMeter *meter, GError **error)
{
    size_t end = meter->lineup->vocabulary;
    size_t masked = 0;
    float masked_logit = -INFINITY;
    for (Stretch at = stretch_from(meter, 0, end); at.count; at = stretch_after(meter, at, end)) {
        RaKldBlock block;
        if (!read_both(meter, at, &block, error))
            return false;
        for (size_t i = 0; i < at.count; i++) {
            for (RaRowReader *reader = meter->readers; reader < meter->readers + RA_SIDES; reader++)
                if (!(reader->values[i] < INFINITY))
                    return ra_fail(error, "the logit of token %zu is %s", at.start + i,
                                   isnan(reader->values[i]) ? "NaN" : "+inf") ||
                           ra_row_reader_fail_here(reader, error);
            if (block.candidate[i] == -INFINITY && block.reference[i] > masked_logit) {
                masked = at.start + i;
                masked_logit = block.reference[i];
            }
        }
    }
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (meter->masses[side] == -INFINITY)
            return ra_fail(error, "every logit is -inf") ||
                   ra_row_reader_fail_here(&meter->readers[side], error);
    ra_fail(error,
            "token %zu is masked with -inf here and not in the reference, so the divergence is "
            "infinite. If it is padding, give the true size with --vocab",
            masked);
    return ra_row_reader_fail_here(&meter->readers[RA_CANDIDATE], error);
}

static bool sum_head(RaRowMeter *meter, RaKldOrigins origins, RaKldHead *head, GError **error)
{
    float floor = clamp_of(&meter->readers[RA_CANDIDATE]);
    size_t end = meter->lineup->vocabulary;
    for (Stretch at = stretch_from(meter, 0, end); at.count; at = stretch_after(meter, at, end)) {
        RaKldBlock block;
        if (!read_both(meter, at, &block, error))
            return false;
        take_note(meter, at, block);
        RaKldHead sums = at.kernel->head(block, origins, floor);
        head->divergence += sums.divergence;
        head->reference_mass += sums.reference_mass;
        head->candidate_mass += sums.candidate_mass;
        head->clamped_mass += sums.clamped_mass;
    }
    return true;
}

/* Codes have no checksum, but a damaged row seldom still sums to 1. */
static bool check_head(const RaRowMeter *meter, RaKldHead head, GError **error)
{
    double slack = 0.01 + meter->readers[RA_REFERENCE].window->width * exp((double)RA_KLD_CUTOFF);
    bool is_reference = fabs(head.reference_mass - 1) > slack;
    if (!is_reference && head.candidate_mass < 1 + slack)
        return true;
    ra_fail(error, "the probabilities sum to %.3g",
            is_reference ? head.reference_mass : head.candidate_mass);
    return ra_row_reader_fail_here(&meter->readers[is_reference ? RA_REFERENCE : RA_CANDIDATE],
                                   error);
}

/* llama.cpp's sum. Codes are log-probabilities already, and the clamped ones only upper bounds, so
 * a coded side is never normalised again. */
static bool measure_as_llama_cpp(RaRowMeter *meter, GError **error)
{
    double *masses = meter->masses;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        const RaRowReader *reader = &meter->readers[side];
        masses[side] = 0;
        if (ra_window_is_coded(reader->window))
            meter->row.sides[side].code_range = reader->range.scale * UINT16_MAX;
        else if (!measure_mass(meter, side, 0, meter->lineup->vocabulary, &masses[side], error))
            return false;
    }
    if (!isfinite(masses[RA_REFERENCE] + masses[RA_CANDIDATE]))
        return diagnose(meter, error);
    RaKldOrigins origins = {(float)masses[RA_REFERENCE], (float)masses[RA_CANDIDATE]};
    RaKldHead head = {0};
    if (!sum_head(meter, origins, &head, error))
        return false;
    /* Take back the rounding of the origins. */
    double reference_rest = origins.reference - masses[RA_REFERENCE];
    double candidate_rest = origins.candidate - masses[RA_CANDIDATE];
    head.reference_mass *= exp(reference_rest);
    head.candidate_mass *= exp(candidate_rest);
    double sum = head.divergence * exp(reference_rest) +
                 head.reference_mass * (reference_rest - candidate_rest);
    if (!isfinite(sum))
        return diagnose(meter, error);
    meter->row.divergence = fmax(sum, 0);
    /* No term of p log(p/q) - p + q is negative, so leaving some out gives a lower bound. */
    meter->row.clamp = (RaRowClamp){1 - head.reference_mass, head.clamped_mass,
                                    fmax(sum - head.reference_mass + head.candidate_mass, 0)};
    return check_head(meter, head, error);
}

static bool measure_padding(RaRowMeter *meter, RaSide side, GError **error)
{
    const RaRowReader *reader = &meter->readers[side];
    guint vocabulary = meter->lineup->vocabulary;
    double mass = 0;
    if (!measure_mass(meter, side, vocabulary, reader->window->width, &mass, error))
        return false;
    double share = 1 / (1 + exp(meter->masses[side] - mass));
    meter->row.sides[side].padding = isnan(share) ? INFINITY : share;
    /* What is stated to be padding may hold anything, unless the rest cannot be normalised again.
     */
    bool is_coded = ra_window_is_coded(reader->window);
    if (share <= RA_MOST_PADDING || (meter->lineup->is_vocabulary_stated && !is_coded))
        return true;
    ra_fail(error, "the columns from %u to %u hold %.3g of the probability, which is no padding%s",
            vocabulary, reader->window->width - 1, is_coded ? exp(mass) : share,
            is_coded ? "" : ". To cut them off all the same, give --vocab");
    return ra_row_reader_fail_here(reader, error);
}

static bool measure_row(RaRowMeter *meter, const RaWindowPair *pair, guint index, RaKldRow *row,
                        GError **error)
{
    meter->target = ra_pair_target(pair, index);
    meter->row = (RaKldRow){.sides = {{.target = NAN}, {.target = NAN}}};
    bool is_coded = false;
    for (RaSide side = 0; side < RA_SIDES; side++) {
        meter->highest[side] = -INFINITY;
        is_coded |= ra_window_is_coded(pair->windows[side]);
        if (!ra_row_reader_seek(&meter->readers[side], pair->first_rows[side] + index, error))
            return false;
    }
    if (!(is_coded ? measure_as_llama_cpp : measure_exactly)(meter, error))
        return false;
    if (!isfinite(meter->row.divergence + meter->masses[RA_REFERENCE] +
                  meter->masses[RA_CANDIDATE]))
        return diagnose(meter, error);
    for (RaSide side = 0; side < RA_SIDES; side++) {
        meter->row.sides[side].target -= meter->masses[side];
        if (pair->windows[side]->width > meter->lineup->vocabulary &&
            !measure_padding(meter, side, error))
            return false;
    }
    *row = meter->row;
    return true;
}

typedef struct {
    RaRowMeter *meter;
    RaRowRun run;
    GError **error;
    bool succeeded;
} Attempt;

static bool measure_run(RaRowMeter *meter, RaRowRun run, GError **error)
{
    for (RaSide side = 0; side < RA_SIDES; side++)
        if (!ra_row_reader_open(&meter->readers[side], run.pair->windows[side],
                                run.pair->first_rows[side] + run.first,
                                run.in_place ? run.count : 0, error))
            return false;
    for (guint i = 0; i < run.count; i++)
        if (!measure_row(meter, run.pair, run.first + i, &run.rows[i], error))
            return false;
    return ra_row_reader_check_whole(&meter->readers[RA_REFERENCE], error) &&
           ra_row_reader_check_whole(&meter->readers[RA_CANDIDATE], error);
}

static void attempt_run(void *data)
{
    Attempt *attempt = data;
    attempt->succeeded = measure_run(attempt->meter, attempt->run, attempt->error);
}

bool ra_rows_measure(RaRowMeter *meter, RaRowRun run, GError **error)
{
    Attempt attempt = {meter, run, error, false};
    if (run.in_place && ra_mapping_guard(attempt_run, &attempt))
        return attempt.succeeded;
    /* After a fault, reading says what went wrong and where. */
    run.in_place = false;
    return measure_run(meter, run, error);
}
