#include "judge/core/verdict.h"

#include "judge/methods/flips.h"

#include <math.h>

const char *const ra_policy_state_words[] = {
    "none", "not_frozen", "frozen_before", "frozen_after", "frozen_undated", "edited", NULL,
};

const char *const ra_mode_words[] = {"audit", "gate", NULL};

const char *ra_decision_word(RaMode mode, RaDecision decision)
{
    static const char *const words[][RA_PASS + 1] = {
        [RA_AUDIT] = {"incomparable", "diverged", "shifted", "incomplete", "capability_gap",
                      "reproduced"},
        [RA_GATE] = {"incomparable", "regression", "regression", "incomplete", "capability_gap",
                     "pass"},
    };
    return words[mode][decision];
}

bool ra_difference_is_known(const RaDifference *difference, guint run_count)
{
    const char *first = NULL;
    for (guint i = 0; i < run_count; i++) {
        const char *value = difference->values[i];
        if (first && value && !g_str_equal(first, value))
            return true;
        first = first ? first : value;
    }
    return false;
}

static void free_row(void *pointer)
{
    RaAlignedQuantity *row = pointer;
    if (row->flips)
        ra_flips_free(row->flips);
    g_free(row);
}

static void clear_finding(void *finding)
{
    g_ptr_array_unref(((RaFinding *)finding)->rows);
}

static void clear_difference(void *difference)
{
    g_free(((RaDifference *)difference)->values);
}

RaVerdict *ra_verdict_new(const RaJudgeInput *question)
{
    g_assert(question->run_count > 0);
    RaVerdict *verdict = g_new(RaVerdict, 1);
    *verdict = (RaVerdict){
        .mode = question->mode,
        .runs = question->runs,
        .run_count = question->run_count,
        .policy = question->policy,
        .is_copy = g_new0(bool, question->run_count),
        .rows = g_ptr_array_new_with_free_func(free_row),
        .ignored = g_ptr_array_new_with_free_func(free_row),
        .findings = g_array_new(FALSE, FALSE, sizeof(RaFinding)),
        .differences = g_array_new(FALSE, FALSE, sizeof(RaDifference)),
        .strings = g_string_chunk_new(1 << 14),
    };
    g_array_set_clear_func(verdict->findings, clear_finding);
    g_array_set_clear_func(verdict->differences, clear_difference);
    return verdict;
}

void ra_verdict_free(RaVerdict *verdict)
{
    g_free(verdict->is_copy);
    g_ptr_array_unref(verdict->rows);
    g_ptr_array_unref(verdict->ignored);
    g_array_unref(verdict->findings);
    g_array_unref(verdict->differences);
    g_string_chunk_free(verdict->strings);
    g_free(verdict);
}

G_GNUC_PRINTF(2, 0)
static const char *keep_formatted(const RaVerdict *verdict, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert_const(verdict->strings, text);
}

const char *ra_verdict_printf(const RaVerdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(verdict, format, arguments);
    va_end(arguments);
    return text;
}

void ra_verdict_add_finding(RaVerdict *verdict, const char *code, RaDecision effect,
                            GPtrArray *rows, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    RaFinding finding = {code, keep_formatted(verdict, format, arguments), effect,
                         rows ? g_ptr_array_ref(rows) : g_ptr_array_new()};
    va_end(arguments);
    g_array_append_val(verdict->findings, finding);
}

const RaFinding *ra_verdict_finding(const RaVerdict *verdict, const char *code)
{
    for (guint i = 0; i < verdict->findings->len; i++)
        if (g_str_equal(g_array_index(verdict->findings, RaFinding, i).code, code))
            return &g_array_index(verdict->findings, RaFinding, i);
    return NULL;
}

bool ra_verdict_is_void(const RaVerdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const RaFinding *finding = &g_array_index(verdict->findings, RaFinding, i);
        if (finding->effect == RA_INCOMPARABLE && finding->rows->len == 0)
            return true;
    }
    return false;
}

GPtrArray *ra_verdict_select(const RaVerdict *verdict, RaRowTest *test)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < verdict->rows->len; i++)
        if (test(verdict->rows->pdata[i]))
            g_ptr_array_add(selected, verdict->rows->pdata[i]);
    return selected;
}

const char *ra_verdict_run_label(const RaVerdict *verdict, guint index)
{
    if (verdict->mode == RA_GATE)
        return index == 0 ? "base" : "head";
    return ra_verdict_printf(verdict, "run%u", index + 1);
}

RaCounts ra_verdict_counts(const RaVerdict *verdict)
{
    RaCounts counts = {0};
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        counts.deterministic += row->class == RA_CLASS_DETERMINISTIC;
        counts.noisy += row->class == RA_CLASS_NOISY;
        counts.failing += !row->pass;
    }
    return counts;
}

static bool is_ordinary(const RaAlignedQuantity *row)
{
    return !row->arms.derivation;
}

static bool is_derived(const RaAlignedQuantity *row)
{
    return row->arms.derivation;
}

GPtrArray *ra_verdict_arms_first(const RaVerdict *verdict)
{
    GPtrArray *rows = ra_verdict_select(verdict, is_ordinary);
    g_ptr_array_extend(rows, verdict->ignored, NULL, NULL);
    g_ptr_array_extend_and_steal(rows, ra_verdict_select(verdict, is_derived));
    return rows;
}

const RaAlignedQuantity *ra_widest_row(const GPtrArray *rows)
{
    const RaAlignedQuantity *widest = rows->pdata[0];
    for (guint i = 1; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        if (ra_aligned_size(row) > ra_aligned_size(widest) || isnan(ra_aligned_size(widest)))
            widest = row;
    }
    return widest;
}
