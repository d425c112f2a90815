#include "tensor/scan/compare.h"

#include "tensor/jobs.h"
#include "tensor/scan/difference.h"
#include "tensor/scan/model/names.h"
#include "tensor/scan/pairing.h"

#include <math.h>

/* One way to compare a tensor with its source, and the result. */
typedef struct {
    RaInterpretation interpretation;
    RaTensorDifference difference;
} Attempt;

/* A tensor that has a counterpart, and all the attempts to match the two. */
typedef struct {
    RaModelTensor *tensor;
    bool is_converter_known; /* if set, a difference cannot be blamed on an unknown conversion */
    guint count;
    Attempt attempts[4]; /* up to two transforms, each with and without `reads_high_half` */
} Pair;

/* The part of an attempt that one job measures. */
typedef struct {
    Attempt *attempt;
    uint64_t first;
    RaTensorDifference difference;
} Chunk;

static bool has_only_zero_low_halves(const RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    return tensor->f32.kind && stats->lows.zero_lows == stats->blocks;
}

static GArray *list_pairs(RaModel *model, const RaModel *source)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        RaTransformOptions options = ra_pair_transforms(model, source, tensor);
        Pair pair = {.tensor = tensor, .is_converter_known = options.is_converter_known};
        for (; pair.count < options.count; pair.count++)
            pair.attempts[pair.count].interpretation =
                (RaInterpretation){tensor, options.transforms[pair.count], false};
        if (pair.count > 0)
            g_array_append_val(pairs, pair);
    }
    return pairs;
}

static bool measure_chunk(void *data, size_t index, G_GNUC_UNUSED guint worker, GError **error)
{
    Chunk *chunk = &g_array_index((GArray *)data, Chunk, index);
    return ra_tensor_difference_measure(&chunk->attempt->interpretation, chunk->first,
                                        &chunk->difference, error);
}

/* Measures the attempts that have this value of `reads_high_half`. */
static bool measure_attempts(GArray *pairs, bool reads_high_half, guint threads, GError **error)
{
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    for (guint i = 0; i < pairs->len; i++) {
        Pair *pair = &g_array_index(pairs, Pair, i);
        for (Attempt *attempt = pair->attempts; attempt < pair->attempts + pair->count; attempt++) {
            if (attempt->interpretation.reads_high_half != reads_high_half)
                continue;
            for (Chunk chunk = {.attempt = attempt}; chunk.first < pair->tensor->elements;
                 chunk.first += RA_DIFFERENCE_CHUNK_VALUES)
                g_array_append_val(chunks, chunk);
        }
    }
    if (!ra_jobs_run(measure_chunk, chunks, chunks->len, threads, error))
        return false;
    for (guint i = 0; i < chunks->len; i++) {
        const Chunk *chunk = &g_array_index(chunks, Chunk, i);
        ra_tensor_difference_merge(&chunk->attempt->difference, &chunk->difference);
    }
    return true;
}

/* Among the attempts that have this value of `reads_high_half`. NULL if there are none. */
static const RaTensorDifference *smallest_difference(const Pair *pair, bool reads_high_half)
{
    const RaTensorDifference *best = NULL;
    for (const Attempt *attempt = pair->attempts; attempt < pair->attempts + pair->count; attempt++)
        if (attempt->interpretation.reads_high_half == reads_high_half &&
            (!best || attempt->difference.error_squares < best->error_squares))
            best = &attempt->difference;
    return best;
}

static bool matches_source(const Pair *pair, bool reads_high_half)
{
    const RaTensorDifference *difference = smallest_difference(pair, reads_high_half);
    return difference && ra_tensor_difference_match(difference, pair->tensor) != RA_MATCH_DIFFERENT;
}

/* An F32 tensor that does not match may match when its high halves are read as f16. */
static void add_high_half_attempts(Pair *pair)
{
    if (matches_source(pair, false) || !has_only_zero_low_halves(pair->tensor))
        return;
    for (guint i = 0, count = pair->count; i < count; i++) {
        RaInterpretation interpretation = pair->attempts[i].interpretation;
        interpretation.reads_high_half = true;
        pair->attempts[pair->count++].interpretation = interpretation;
    }
}

/* If at least half of a family's tensors match the source, the converter does nothing unexpected
 * to that family. A difference in the other tensors is then a fault, whatever the architecture. */
static void infer_converter_from_families(GArray *pairs)
{
    /* For each family, the number of tensors that match minus the number that do not. */
    g_autoptr(GHashTable) balances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        char *family = ra_name_family(pair->tensor->name);
        int balance = GPOINTER_TO_INT(g_hash_table_lookup(balances, family));
        balance += matches_source(pair, false) ? 1 : -1;
        g_hash_table_insert(balances, family, GINT_TO_POINTER(balance));
    }
    for (guint i = 0; i < pairs->len; i++) {
        Pair *pair = &g_array_index(pairs, Pair, i);
        g_autofree char *family = ra_name_family(pair->tensor->name);
        pair->is_converter_known |= GPOINTER_TO_INT(g_hash_table_lookup(balances, family)) >= 0;
    }
}

static void report_difference(RaModel *model, const Pair *pair,
                              const RaTensorDifference *difference)
{
    RaModelTensor *tensor = pair->tensor;
    const RaModelTensor *source = tensor->comparison.source;
    double relative_error = tensor->comparison.relative_error;
    bool has_size = isfinite(relative_error) && difference->largest > 0;
    /* With a quantised type, the position is that of a group of values. */
    bool is_quantised = ra_type_is_quantised(tensor->type) || ra_type_is_quantised(source->type);
    const char *position = is_quantised ? "near" : "at";
    ra_model_report_tensor(
        model, tensor,
        pair->is_converter_known ? RA_FINDING_SCAN_DIFFERENT_VALUES
                                 : RA_FINDING_SCAN_MAYBE_DIFFERENT_VALUES,
        RA_ARGS(ra_arg_text("source_tensor",
                            g_str_equal(tensor->name, source->name) ? NULL : source->name),
                has_size ? ra_arg_number("relative", relative_error)
                         : ra_arg_flag("relative", false),
                ra_arg_number("largest", difference->largest),
                difference->unexplained > 0 ? ra_arg_count(position, difference->first_unexplained)
                                            : ra_arg_flag(position, false)));
}

/* A tensor that matches its source as F32 has no f16 bits in the high half. The exception is a
 * source with identical F32 values, which could have the same fault. */
static void clear_f16_suspicion(RaModelTensor *tensor)
{
    const RaSourceComparison *comparison = &tensor->comparison;
    if (comparison->match == RA_MATCH_IDENTICAL && comparison->source->type == ra_type_f32)
        return;
    tensor->f32.f16_hint = RA_F16_HINT_NONE;
    if (has_only_zero_low_halves(tensor))
        tensor->f32 = (RaF32Diagnosis){.kind = RA_F32_WIDENED_BF16, .is_confirmed_by_source = true};
}

static void record_result(RaModel *model, const Pair *pair)
{
    RaModelTensor *tensor = pair->tensor;
    RaSourceComparison *comparison = &tensor->comparison;
    const RaTensorDifference *difference = smallest_difference(pair, false);
    comparison->match = ra_tensor_difference_match(difference, tensor);
    if (tensor->type->dequantise || comparison->match == RA_MATCH_IDENTICAL) {
        comparison->relative_error = ra_tensor_difference_relative(difference);
        comparison->largest_error = difference->largest;
    }
    if (comparison->match != RA_MATCH_DIFFERENT) {
        clear_f16_suspicion(tensor);
    } else if (matches_source(pair, true)) {
        tensor->f32 = (RaF32Diagnosis){.kind = RA_F32_HIGH_HALF, .is_confirmed_by_source = true};
    } else if (tensor->type->dequantise || !ra_type_is_quantised(tensor->type)) {
        report_difference(model, pair, difference);
    } else {
        comparison->match = RA_MATCH_NOT_COMPARED;
        comparison->skip_reason = ra_finding_new(RA_FINDING_SCAN_SKIPPED_BYTES_DIFFER, NULL);
        ra_model_report_tensor(model, tensor, RA_FINDING_SCAN_BYTES_DIFFER,
                               RA_ARGS(ra_arg_text("type", tensor->type_name)));
    }
}

bool ra_scan_compare(RaModel *model, const RaModel *source, guint threads, GError **error)
{
    ra_pair_tensors(model, source);
    g_autoptr(GArray) pairs = list_pairs(model, source);
    if (!measure_attempts(pairs, false, threads, error))
        return false;
    for (guint i = 0; i < pairs->len; i++)
        add_high_half_attempts(&g_array_index(pairs, Pair, i));
    if (!measure_attempts(pairs, true, threads, error))
        return false;
    infer_converter_from_families(pairs);
    for (guint i = 0; i < pairs->len; i++)
        record_result(model, &g_array_index(pairs, Pair, i));
    return true;
}
