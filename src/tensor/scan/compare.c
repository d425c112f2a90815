#include "tensor/scan/compare.h"

#include "base/number.h"
#include "tensor/jobs.h"
#include "tensor/scan/model/names.h"
#include "tensor/scan/pairing.h"

#include <math.h>

typedef struct {
    RaInterpretation interpretation;
    RaTensorDifference difference;
} Trial;

/* All the ways in which one tensor is held against its source. */
typedef struct {
    RaModelTensor *tensor;
    bool is_converter_known;
    guint count;
    Trial trials[4];
} Case;

typedef struct {
    Trial *trial;
    uint64_t first;
    RaTensorDifference difference;
} Chunk;

static bool could_be_high_half(const RaModelTensor *tensor)
{
    const RaBlockStats *stats = &tensor->stats;
    return tensor->f32.kind && stats->lows.zero_lows == stats->blocks;
}

static GArray *list_cases(RaModel *model, const RaModel *source)
{
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(Case));
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        RaTransformOptions options = ra_pair_transforms(model, source, tensor);
        Case next = {.tensor = tensor, .is_converter_known = options.is_converter_known};
        for (guint transform = 0; transform < options.count; transform++)
            next.trials[next.count++].interpretation =
                (RaInterpretation){tensor, options.options[transform], false};
        if (next.count > 0)
            g_array_append_val(cases, next);
    }
    return cases;
}

static bool measure_piece(void *data, size_t index, G_GNUC_UNUSED guint worker, GError **error)
{
    Chunk *chunk = &g_array_index((GArray *)data, Chunk, index);
    return ra_tensor_difference_measure(&chunk->trial->interpretation, chunk->first,
                                        &chunk->difference, error);
}

/* Measures the trials that read the high half, or those that do not. */
static bool measure(GArray *cases, bool high_half, guint threads, GError **error)
{
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    for (guint i = 0; i < cases->len; i++) {
        Case *each = &g_array_index(cases, Case, i);
        for (Trial *trial = each->trials; trial < each->trials + each->count; trial++)
            for (Chunk chunk = {.trial = trial};
                 trial->interpretation.reads_high_half == high_half &&
                 chunk.first < each->tensor->elements;
                 chunk.first += RA_DIFFERENCE_CHUNK_VALUES)
                g_array_append_val(chunks, chunk);
    }
    if (!ra_jobs_run(measure_piece, chunks, chunks->len, threads, error))
        return false;
    for (guint i = 0; i < chunks->len; i++) {
        const Chunk *chunk = &g_array_index(chunks, Chunk, i);
        ra_tensor_difference_merge(&chunk->trial->difference, &chunk->difference);
    }
    return true;
}

/* The nearest of the trials that read the high half, or of those that do not; or NULL. */
static const RaTensorDifference *nearest(const Case *each, bool high_half)
{
    const RaTensorDifference *best = NULL;
    for (const Trial *trial = each->trials; trial < each->trials + each->count; trial++)
        if (trial->interpretation.reads_high_half == high_half &&
            (!best || trial->difference.error_squares < best->error_squares))
            best = &trial->difference;
    return best;
}

static bool matches(const RaTensorDifference *difference, const RaModelTensor *tensor)
{
    return difference && ra_tensor_difference_match(difference, tensor) != RA_MATCH_DIFFERENT;
}

static void add_second_readings(Case *each)
{
    if (matches(nearest(each, false), each->tensor) || !could_be_high_half(each->tensor))
        return;
    for (guint i = 0, count = each->count; i < count; i++) {
        RaInterpretation interpretation = each->trials[i].interpretation;
        interpretation.reads_high_half = true;
        each->trials[each->count++].interpretation = interpretation;
    }
}

/* Where the converter is not known, the other layers show whether it changes this kind of tensor.
 */
static void learn_from_families(GArray *cases)
{
    g_autoptr(GHashTable) leads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cases->len; i++) {
        const Case *each = &g_array_index(cases, Case, i);
        char *family = ra_name_family(each->tensor->name);
        int lead = GPOINTER_TO_INT(g_hash_table_lookup(leads, family));
        lead += matches(nearest(each, false), each->tensor) ? 1 : -1;
        g_hash_table_insert(leads, family, GINT_TO_POINTER(lead));
    }
    for (guint i = 0; i < cases->len; i++) {
        Case *each = &g_array_index(cases, Case, i);
        g_autofree char *family = ra_name_family(each->tensor->name);
        each->is_converter_known |= GPOINTER_TO_INT(g_hash_table_lookup(leads, family)) >= 0;
    }
}

static void report_difference(RaModel *model, const Case *each,
                              const RaTensorDifference *difference)
{
    RaModelTensor *tensor = each->tensor;
    const RaModelTensor *source = tensor->comparison.source;
    g_autoptr(GString) text = g_string_new("differs from the source");
    if (!g_str_equal(tensor->name, source->name))
        g_string_append_printf(text, "'s %s", source->name);
    if (isfinite(tensor->comparison.relative_error) && difference->largest > 0)
        g_string_append_printf(text, " by %s of its RMS and by up to %.3g",
                               ra_number_percent(tensor->comparison.relative_error).text,
                               difference->largest);
    if (difference->unexplained > 0)
        g_string_append_printf(
            text, ", first %s element %s",
            ra_type_is_quantised(tensor->type) || ra_type_is_quantised(source->type) ? "near"
                                                                                     : "at",
            ra_counted(difference->first_unexplained).text);
    if (!each->is_converter_known)
        g_string_append(text, ", which this architecture's converter may intend");
    ra_model_report(model, tensor,
                    each->is_converter_known ? RA_FOUND_DIFFERENT : RA_FOUND_MAYBE_DIFFERENT, "%s",
                    text->str);
}

/* A match shows the values to be what they seem, unless the source has the very same bits. */
static void settle_halves(RaModelTensor *tensor)
{
    const RaSourceComparison *comparison = &tensor->comparison;
    if (comparison->match == RA_MATCH_IDENTICAL && comparison->source->type == ra_type_f32)
        return;
    tensor->f32.f16_hint = RA_F16_HINT_NONE;
    if (could_be_high_half(tensor))
        tensor->f32 = (RaF32Diagnosis){.kind = RA_F32_WIDENED_BF16, .is_confirmed_by_source = true};
}

static void conclude(RaModel *model, const Case *each)
{
    RaModelTensor *tensor = each->tensor;
    RaSourceComparison *comparison = &tensor->comparison;
    const RaTensorDifference *difference = nearest(each, false);
    comparison->match = ra_tensor_difference_match(difference, tensor);
    if (tensor->type->dequantise || comparison->match == RA_MATCH_IDENTICAL) {
        comparison->relative_error = ra_tensor_difference_relative(difference);
        comparison->largest_error = difference->largest;
    }
    if (comparison->match != RA_MATCH_DIFFERENT) {
        settle_halves(tensor);
    } else if (matches(nearest(each, true), tensor)) {
        tensor->f32 = (RaF32Diagnosis){.kind = RA_F32_HIGH_HALF, .is_confirmed_by_source = true};
    } else if (tensor->type->dequantise || !ra_type_is_quantised(tensor->type)) {
        report_difference(model, each, difference);
    } else {
        comparison->match = RA_MATCH_NOT_COMPARED;
        comparison->skip_reason = "its bytes differ, and its type cannot be dequantised";
        ra_model_report(model, tensor, RA_FOUND_UNCHECKED,
                        "has other bytes than the source, and %s cannot be dequantised to tell why",
                        tensor->type_name);
    }
}

bool ra_scan_compare(RaModel *model, const RaModel *source, guint threads, GError **error)
{
    ra_pair_tensors(model, source);
    g_autoptr(GArray) cases = list_cases(model, source);
    if (!measure(cases, false, threads, error))
        return false;
    for (guint i = 0; i < cases->len; i++)
        add_second_readings(&g_array_index(cases, Case, i));
    if (!measure(cases, true, threads, error))
        return false;
    learn_from_families(cases);
    for (guint i = 0; i < cases->len; i++)
        conclude(model, &g_array_index(cases, Case, i));
    return true;
}
