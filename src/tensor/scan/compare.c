#include "tensor/scan/steps.h"

#include "base/number.h"
#include "tensor/jobs.h"
#include "tensor/scan/model/names.h"
#include "tensor/scan/pairing.h"

#include <math.h>

typedef struct {
    RaTensorReading reading;
    RaTensorDifference difference;
} Trial;

/* All the ways in which one tensor is held against its source. */
typedef struct {
    RaModelTensor *tensor;
    bool is_certain;
    guint count;
    Trial trials[4];
} Case;

typedef struct {
    Trial *trial;
    uint64_t first;
    RaTensorDifference difference;
} Piece;

static bool could_be_high_half(const RaModelTensor *tensor)
{
    const RaTally *tally = &tensor->tally;
    return tensor->halves.kind && tally->lows.zero_lows == tally->blocks;
}

static GArray *list_cases(RaModel *model, const RaModel *source)
{
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(Case));
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        RaForms forms = ra_pair_forms(model, source, tensor);
        Case next = {.tensor = tensor, .is_certain = forms.is_certain};
        for (guint form = 0; form < forms.count; form++)
            next.trials[next.count++].reading = (RaTensorReading){tensor, forms.forms[form], false};
        if (next.count > 0)
            g_array_append_val(cases, next);
    }
    return cases;
}

static bool measure_piece(void *data, size_t index, G_GNUC_UNUSED guint worker, GError **error)
{
    Piece *piece = &g_array_index((GArray *)data, Piece, index);
    return ra_tensor_difference_measure(&piece->trial->reading, piece->first, &piece->difference,
                                        error);
}

/* Measures the trials that read the high half, or those that do not. */
static bool measure(GArray *cases, bool high_half, guint threads, GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    for (guint i = 0; i < cases->len; i++) {
        Case *each = &g_array_index(cases, Case, i);
        for (Trial *trial = each->trials; trial < each->trials + each->count; trial++)
            for (Piece piece = {.trial = trial}; trial->reading.reads_high_half == high_half &&
                                                 piece.first < each->tensor->elements;
                 piece.first += RA_DIFFERENCE_PIECE_VALUES)
                g_array_append_val(pieces, piece);
    }
    if (!ra_jobs_run(measure_piece, pieces, pieces->len, threads, error))
        return false;
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        ra_tensor_difference_join(&piece->trial->difference, &piece->difference);
    }
    return true;
}

/* The nearest of the trials that read the high half, or of those that do not; or NULL. */
static const RaTensorDifference *nearest(const Case *each, bool high_half)
{
    const RaTensorDifference *best = NULL;
    for (const Trial *trial = each->trials; trial < each->trials + each->count; trial++)
        if (trial->reading.reads_high_half == high_half &&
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
        RaTensorReading reading = each->trials[i].reading;
        reading.reads_high_half = true;
        each->trials[each->count++].reading = reading;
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
        each->is_certain |= GPOINTER_TO_INT(g_hash_table_lookup(leads, family)) >= 0;
    }
}

static void report_difference(RaModel *model, const Case *each,
                              const RaTensorDifference *difference)
{
    RaModelTensor *tensor = each->tensor;
    const RaModelTensor *source = tensor->against.source;
    g_autoptr(GString) text = g_string_new("differs from the source");
    if (!g_str_equal(tensor->name, source->name))
        g_string_append_printf(text, "'s %s", source->name);
    if (isfinite(tensor->against.relative_error) && difference->largest > 0)
        g_string_append_printf(text, " by %s of its RMS and by up to %.3g",
                               ra_number_percent(tensor->against.relative_error).text,
                               difference->largest);
    if (difference->unexplained > 0)
        g_string_append_printf(
            text, ", first %s element %s",
            ra_type_is_quantised(tensor->type) || ra_type_is_quantised(source->type) ? "near"
                                                                                     : "at",
            ra_counted(difference->first_unexplained).text);
    if (!each->is_certain)
        g_string_append(text, ", which this architecture's converter may intend");
    ra_model_report(model, tensor, each->is_certain ? RA_FOUND_DIFFERENT : RA_FOUND_MAYBE_DIFFERENT,
                    "%s", text->str);
}

/* A match shows the values to be what they seem, unless the source has the very same bits. */
static void settle_halves(RaModelTensor *tensor)
{
    const RaAgainst *against = &tensor->against;
    if (against->match == RA_MATCH_IDENTICAL && against->source->type == ra_type_f32)
        return;
    tensor->halves.doubt = RA_DOUBT_NONE;
    if (could_be_high_half(tensor))
        tensor->halves = (RaHalves){.kind = RA_F32_WIDENED_BF16, .is_from_source = true};
}

static void conclude(RaModel *model, const Case *each)
{
    RaModelTensor *tensor = each->tensor;
    RaAgainst *against = &tensor->against;
    const RaTensorDifference *difference = nearest(each, false);
    against->match = ra_tensor_difference_match(difference, tensor);
    if (tensor->type->dequantise || against->match == RA_MATCH_IDENTICAL) {
        against->relative_error = ra_tensor_difference_relative(difference);
        against->largest_error = difference->largest;
    }
    if (against->match != RA_MATCH_DIFFERENT) {
        settle_halves(tensor);
    } else if (matches(nearest(each, true), tensor)) {
        tensor->halves = (RaHalves){.kind = RA_F32_HIGH_HALF, .is_from_source = true};
    } else if (tensor->type->dequantise || !ra_type_is_quantised(tensor->type)) {
        report_difference(model, each, difference);
    } else {
        against->match = RA_MATCH_NOT_COMPARED;
        against->obstacle = "its bytes differ, and its type cannot be dequantised";
        ra_model_report(model, tensor, RA_FOUND_UNCHECKED,
                        "has other bytes than the source, and %s cannot be dequantised to tell why",
                        tensor->type_name);
    }
}

bool ra_step_compare(RaModel *model, const RaModel *source, guint threads, GError **error)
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
