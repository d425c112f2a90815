/* A gate as a pull-request comment: the decision and the few rows that matter, the rest folded. */
#include "report/sections.h"

#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>

/* GitHub takes 65,536 characters. The opening is at most 16,000 bytes, and the rest is rationed. */
enum {
    LEADING_ROWS = 10,
    LEADING_BYTES = 9000,
    SECTION_BYTES = 3500,
    PAGE_BYTES = 64000,
};

/* Appends as many whole lines of `part` as fit in `room` bytes, and says if some did not. */
static void append_rationed(GString *out, const GString *part, size_t room)
{
    size_t length = MIN(part->len, room);
    while (length > 0 && part->str[length - 1] != '\n')
        length--;
    g_string_append_len(out, part->str, (gssize)length);
    if (length < part->len)
        g_string_append(out, "\nThere is more than fits here. The JSON report has it all.\n");
}

static void append_section(GString *out, const RaVerdict *verdict, RaRenderer *section)
{
    g_autoptr(GString) part = g_string_new(NULL);
    section(verdict, part);
    append_rationed(out, part, SECTION_BYTES);
}

static const char *signed_percent(const RaVerdict *verdict, double share)
{
    if (!isfinite(share))
        return "n/a";
    if (fabs(share) >= 10)
        return ra_verdict_printf(verdict, "%c%s", share < 0 ? '-' : '+',
                                 ra_number_percent(fabs(share)).text);
    return fabs(share) < 5e-5
               ? "0.00%"
               : ra_verdict_printf(verdict, "%+.*f%%", fabs(share) < 0.1 ? 2 : 1, 100 * share);
}

static const char *judged_by(RaTest test)
{
    static const char *const words[] = {
        [RA_TEST_NONE] = "",
        [RA_TEST_VALUES] = "values",
        [RA_TEST_BEST_SAMPLE] = "best samples",
        [RA_TEST_TYPICAL_LAUNCH] = "typical launch",
        [RA_TEST_ALL_LAUNCHES] = "all launches",
        [RA_TEST_DRIFT] = "run to run",
        [RA_TEST_MCNEMAR] = "paired items",
        [RA_TEST_ITEM_DIFFERENCES] = "paired items",
        [RA_TEST_COUNTS] = "counts",
        [RA_TEST_STANDARD_ERRORS] = "standard errors",
    };
    return words[test];
}

static void write_rows(const RaVerdict *verdict, RaComparison *const *rows, guint count,
                       GString *out)
{
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"quantity", "outcome", ">base", ">head", ">change",
                                      ">interval", ">tolerance", ">p", "judged by", NULL});
    for (guint i = 0; i < count; i++) {
        const RaComparison *row = rows[i];
        ra_grid_cell(table, row->name);
        ra_outcome_cell(table, verdict, row);
        ra_value_cell(table, row->in_run[0]);
        ra_value_cell(table, row->in_run[1]);
        ra_grid_cell(table, signed_percent(verdict, row->change.estimate));
        ra_grid_cell(table, isnan(row->interval.low)
                                ? ""
                                : ra_verdict_printf(verdict, "%s to %s",
                                                    signed_percent(verdict, row->interval.low),
                                                    signed_percent(verdict, row->interval.high)));
        ra_grid_cell(table, ra_phrase_tolerance(verdict, &row->terms));
        ra_grid_cell(table, isnan(row->p) ? "" : ra_verdict_printf(verdict, "%.2g", row->p));
        ra_grid_cell(table, judged_by(row->change.test));
    }
    ra_grid_write(table, out);
}

/* Rows that block come first, then improvements, then advisory rows that did not pass. */
static int urgency(const RaComparison *row)
{
    if (row->outcome == RA_PASS)
        return row->change.improved ? RA_PASS : RA_PASS + 2;
    if (!ra_comparison_counts(row))
        return RA_PASS + 1;
    return row->outcome == RA_DIVERGED ? RA_SHIFTED : (int)row->outcome;
}

static bool matters(const RaComparison *row)
{
    return urgency(row) <= RA_PASS + 1;
}

static int compare_urgency(const void *left, const void *right)
{
    const RaComparison *a = *(RaComparison *const *)left;
    const RaComparison *b = *(RaComparison *const *)right;
    if (urgency(a) != urgency(b) || !matters(a))
        return urgency(a) - urgency(b);
    double size_a = fmin(ra_comparison_size(a), INFINITY);
    double size_b = fmin(ra_comparison_size(b), INFINITY);
    return (size_a < size_b) - (size_a > size_b);
}

static bool is_unresolved(const RaComparison *row)
{
    return row->outcome == RA_CAPABILITY_GAP;
}

static const char *what_it_takes(const RaVerdict *verdict, const RaComparison *row)
{
    double rounds = row->way_out.rounds_needed;
    if (isfinite(row->change.items_needed))
        return ra_phrase_count(verdict, row->change.items_needed, "item", "items");
    if (!isfinite(rounds))
        return "n/a";
    return verdict->paired
               ? ra_phrase_count(verdict, fmax(rounds - verdict->look.rounds, 1), "more round",
                                 "more rounds")
               : ra_phrase_count(verdict, rounds, "interleaved round", "interleaved rounds");
}

static void write_unresolved(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) rows = ra_verdict_select(verdict, is_unresolved);
    if (rows->len == 0)
        return;
    g_ptr_array_sort(rows, compare_urgency);
    ra_markup_heading(out, "Unresolved");
    g_autoptr(RaGrid) table = ra_grid_with((const char *[]){
        "quantity", ">noise", ">smallest change caught", ">would settle it", NULL});
    for (guint i = 0; i < MIN(rows->len, SECTION_BYTES); i++) {
        const RaComparison *row = rows->pdata[i];
        RaNoise noise = row->way_out.launch_noise;
        ra_grid_cell(table, row->name);
        ra_grid_printf(table, "%s%s",
                       noise.source ? ra_number_percent(noise.spread.sigma).text : "n/a",
                       noise.source == RA_NOISE_ASSUMED ? " (assumed)" : "");
        ra_grid_cell(table, isfinite(row->change.detectable)
                                ? ra_number_percent(ra_number_round(row->change.detectable, 2)).text
                                : "none");
        ra_grid_cell(table, what_it_takes(verdict, row));
    }
    ra_grid_write(table, out);
}

static bool rests_on_assumed_noise(const RaComparison *row)
{
    return row->allowed.source == RA_NOISE_ASSUMED;
}

static void write_method(const RaVerdict *verdict, GString *out)
{
    g_string_append_c(out, '\n');
    ra_section_runs(verdict, out);
    RaLook look = verdict->look;
    if (verdict->paired && look.pass_alpha > 0)
        ra_markup_paragraph(
            out, ra_verdict_printf(
                     verdict,
                     "Base and head are means. The change in a noisy quantity is estimated from %u "
                     "paired rounds and resists outliers, so it need not be their ratio. "
                     "Each end of its interval is a %.4g%% bound. A regression needs a p, over all "
                     "quantities, of at most %.2g.",
                     look.rounds, 100 * (1 - look.pass_alpha), look.regression_alpha));
    g_autoptr(GPtrArray) assumed = ra_verdict_select(verdict, rests_on_assumed_noise);
    if (assumed->len > 0)
        ra_markup_paragraph(out,
                            "The rows judged run to run have no interleaved rounds, so they allow "
                            "for drift between the runs. That drift is assumed from "
                            "the kind of quantity, and carries no guarantee either way; a "
                            "policy frozen from pilot runs replaces it with a measurement.");
}

void ra_write_gate_page(const RaVerdict *verdict, GString *out)
{
    g_string_append(out, "## Gate: ");
    ra_section_decision(verdict, out);

    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, verdict->rows, NULL, NULL);
    g_ptr_array_sort(sorted, compare_urgency);
    RaComparison *const *rows = (RaComparison *const *)sorted->pdata;
    guint leading = 0;
    while (leading < MIN(sorted->len, LEADING_ROWS) &&
           (matters(rows[leading]) || sorted->len <= LEADING_ROWS / 2))
        leading++;
    g_autoptr(GString) part = g_string_new(NULL);
    if (leading > 0)
        write_rows(verdict, rows, leading, part);
    append_rationed(out, part, LEADING_BYTES);
    append_section(out, verdict, ra_section_findings);

    guint rest = sorted->len - leading;
    g_string_append_printf(
        out, "\n<details>\n<summary>Runs and method%s%s</summary>\n",
        rest > 0 ? ", and the other " : "",
        rest == 0   ? ""
        : rest == 1 ? "quantity"
                    : ra_verdict_printf(verdict, "%s quantities", ra_number_count(rest).text));
    static RaRenderer *const sections[] = {write_method, write_unresolved, ra_section_context,
                                           ra_section_flips};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        append_section(out, verdict, sections[i]);
    if (rest > 0) {
        ra_markup_heading(g_string_truncate(part, 0),
                          leading > 0 ? "Other quantities" : "Quantities");
        write_rows(verdict, rows + leading, MIN(rest, PAGE_BYTES / 32),
                   part); /* no row is shorter */
        append_rationed(out, part, PAGE_BYTES - MIN(out->len, PAGE_BYTES));
    }
    g_string_append(out, "\n</details>\n");
}
