#include "report/pages/sections.h"

#include "judge/methods/flips.h"
#include "judge/phrase.h"

#include <string.h>

static const char *tolerance_line(const RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    guint exact = 0;
    guint other = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaCriteria *terms = &((const RaAlignedQuantity *)verdict->rows->pdata[i])->criteria;
        if (terms->relative != policy->defaults.relative ||
            terms->absolute != policy->defaults.absolute)
            *(terms->relative == 0 && terms->absolute == 0 ? &exact : &other) += 1;
    }
    g_autoptr(GString) terms = g_string_new(ra_phrase_tolerance(verdict, &policy->defaults));
    if (exact > 0)
        g_string_append_printf(terms, ", exact for %s",
                               ra_phrase_count(verdict, exact, "quantity", "quantities"));
    if (other > 0)
        g_string_append_printf(terms, ", other terms for %s",
                               ra_phrase_count(verdict, other, "quantity", "quantities"));

    static const char *const timing[] = {
        [RA_POLICY_FROZEN_BEFORE] = "before the runs started",
        [RA_POLICY_FROZEN_AFTER] = "after the runs started",
        [RA_POLICY_FROZEN_UNDATED] = "but the records do not show whether that was before the runs",
    };
    switch (verdict->policy_state) {
    case RA_POLICY_NONE:
        return ra_verdict_printf(verdict, "none (%s was used, with no policy)", terms->str);
    case RA_POLICY_NOT_FROZEN:
        return ra_verdict_printf(verdict, "none (%s was used, from a policy that is not frozen)",
                                 terms->str);
    case RA_POLICY_EDITED:
        return ra_verdict_printf(
            verdict, "unknown (%s was used, from a policy that was edited after it was frozen)",
            terms->str);
    default:
        return ra_verdict_printf(verdict, "%s (policy %.12s, frozen %s, %s)", terms->str,
                                 policy->sha256, policy->frozen_at, timing[verdict->policy_state]);
    }
}

void ra_section_decision(const RaVerdict *verdict, GString *out)
{
    g_string_append_printf(out, "**%s**", ra_decision_word(verdict->mode, verdict->decision));
    if (verdict->decision == RA_PASS)
        g_string_append(out, verdict->established ? " (established)" : " (observed)");
    g_string_append(out, "\n\n");
    ra_markup_excerpt(out, verdict->reason);
    g_string_append_c(out, ' ');
    ra_markup_excerpt(out, verdict->next_step);
    g_string_append_c(out, '\n');
}

static void list_item(GString *out, const char *text)
{
    g_string_append(out, "- ");
    ra_markup_excerpt(out, text);
    g_string_append_c(out, '\n');
}

void ra_section_runs(const RaVerdict *verdict, GString *out)
{
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%s: %s, %s%s", ra_verdict_run_label(verdict, i), run->id,
                        run->started_at ? "started " : "start time not recorded",
                        run->started_at ? run->started_at : "");
        if (run->round_count > 1)
            g_string_append_printf(line, ", %u %srounds", run->round_count,
                                   verdict->paired ? "interleaved " : "");
        if (run->status && !g_str_equal(run->status, "complete"))
            g_string_append_printf(line, ", status %s", run->status);
        list_item(out, line->str);
    }
    list_item(out, ra_verdict_printf(verdict, "Frozen tolerance: %s", tolerance_line(verdict)));
}

void ra_section_findings(const RaVerdict *verdict, GString *out)
{
    if (verdict->findings->len == 0)
        return;
    ra_markup_heading(out, "Findings");
    g_string_append_c(out, '\n');
    for (guint i = 0; i < verdict->findings->len; i++) {
        const RaFinding *finding = &g_array_index(verdict->findings, RaFinding, i);
        g_autofree char *title = g_strdelimit(g_strdup(finding->code), "_", ' ');
        g_string_append_printf(out, "- **%c%s.** ", g_ascii_toupper(*title), title + 1);
        ra_markup_excerpt(out, finding->message);
        g_string_append_c(out, '\n');
    }
}

/* Long values, such as command lines, are cut to the part where they start to differ. */
static void context_cell(RaGrid *table, const char *value, size_t shared)
{
    const glong most = 60;
    if (!value || g_utf8_strlen(value, -1) <= most) {
        ra_grid_cell(table, value ? value : "not recorded");
        return;
    }
    glong length = g_utf8_strlen(value, -1);
    glong start = CLAMP(g_utf8_strlen(value, (gssize)shared) - most / 4, 0, length - most);
    g_autofree char *part = g_utf8_substring(value, start, start + most);
    ra_grid_printf(table, "%s%s%s", start > 0 ? "…" : "", part, start + most < length ? "…" : "");
}

static size_t shared_prefix(const char *const *values, guint count)
{
    size_t shared = values[0] ? strlen(values[0]) : 0;
    for (guint i = 1; i < count; i++) {
        size_t same = 0;
        while (values[i] && same < shared && values[i][same] == values[0][same])
            same++;
        shared = same;
    }
    return shared;
}

void ra_section_context(const RaVerdict *verdict, GString *out)
{
    if (verdict->differences->len == 0)
        return;
    ra_markup_heading(out, "Differences in context");
    g_autoptr(RaGrid) table = ra_grid_new();
    ra_grid_column(table, "field", RA_LEFT);
    for (guint run = 0; run < verdict->run_count; run++)
        ra_grid_column(table, ra_verdict_run_label(verdict, run), RA_LEFT);
    ra_grid_column(table, "must match", RA_LEFT);
    for (guint i = 0; i < verdict->differences->len; i++) {
        const RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        size_t shared = shared_prefix(difference->values, verdict->run_count);
        ra_grid_cell(table, difference->key);
        for (guint run = 0; run < verdict->run_count; run++)
            context_cell(table, difference->values[run], shared);
        ra_grid_cell(table, difference->blocks ? "YES" : "no");
    }
    ra_grid_write(table, out);
}

static void ids_cell(RaGrid *table, const RaVerdict *verdict, const GPtrArray *ids)
{
    if (ids->len == 0)
        ra_grid_cell(table, "0");
    else
        ra_grid_printf(table, "%u: %s", ids->len, ra_phrase_list(verdict, ids));
}

void ra_section_flips(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, ra_has_flips);
    if (rows->len == 0)
        return;
    ra_markup_heading(out, "Items that changed");
    ra_markup_paragraph(out, "Items are paired by id, and the JSON report lists them all. The p is "
                             "exact and two-sided, for that row alone.");
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"quantity", "in", ">items", "down", "up", ">p", NULL});
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, ra_verdict_run_label(verdict, row->flips->run));
        ra_grid_printf(table, "%u", row->flips->count);
        ids_cell(table, verdict, row->flips->lower);
        ids_cell(table, verdict, row->flips->higher);
        ra_grid_printf(table, "%.2g", ra_flips_p(row->flips));
    }
    ra_grid_write(table, out);
}

static bool has_conclusion(const RaAlignedQuantity *row)
{
    return row->arms.conclusion;
}

void ra_section_conclusions(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, has_conclusion);
    if (rows->len == 0)
        return;
    ra_markup_heading(out, "Did the conclusions hold?");
    ra_markup_paragraph(
        out, "A delta or ratio can miss its tolerance and still say the same about the two arms.");
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"quantity", "held", "conclusion", NULL});
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, row->arms.held ? "yes" : "NO");
        ra_grid_cell(table, row->arms.conclusion);
    }
    ra_grid_write(table, out);
}

void ra_value_cell(RaGrid *table, const RaQuantity *quantity)
{
    if (!quantity)
        ra_grid_cell(table, "missing");
    else if (!ra_quantity_is_finite(quantity))
        ra_grid_cell(table, "not finite");
    else
        ra_grid_printf(table, "%g", quantity->value + 0.0);
}
