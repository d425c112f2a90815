/* A gate as a pull-request comment: the decision and the few rows that matter, the rest folded. */
#include "report/pages/sections.h"

#include "base/number.h"
#include "judge/phrase.h"
#include "report/rows.h"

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

static void write_rows(const RaVerdict *verdict, RaAlignedQuantity *const *rows, guint count,
                       GString *out)
{
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"quantity", "outcome", ">base", ">head", ">change",
                                      ">interval", ">tolerance", ">p", "judged by", NULL});
    for (guint i = 0; i < count; i++) {
        const RaAlignedQuantity *row = rows[i];
        ra_grid_cell(table, row->name);
        ra_grid_cell(table, ra_row_outcome(verdict, row));
        ra_value_cell(table, row->in_run[0]);
        ra_value_cell(table, row->in_run[1]);
        ra_grid_cell(table, ra_signed_percent(verdict, row->change.estimate));
        ra_grid_cell(table, ra_row_interval(verdict, row));
        ra_grid_cell(table, ra_phrase_tolerance(verdict, &row->criteria));
        ra_grid_cell(table, ra_row_p(verdict, row));
        ra_grid_cell(table, judged_by(row->change.test));
    }
    ra_grid_write(table, out);
}

static const char *what_it_takes(const RaVerdict *verdict, const RaAlignedQuantity *row)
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

void ra_section_unresolved(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GPtrArray) sorted = ra_rows_by_urgency(verdict);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++)
        if (((const RaAlignedQuantity *)sorted->pdata[i])->outcome == RA_CAPABILITY_GAP)
            g_ptr_array_add(rows, sorted->pdata[i]);
    if (rows->len == 0)
        return;
    ra_markup_heading(out, "Unresolved");
    g_autoptr(RaGrid) table = ra_grid_with((const char *[]){
        "quantity", ">noise", ">smallest change caught", ">would settle it", NULL});
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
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

static bool rests_on_assumed_noise(const RaAlignedQuantity *row)
{
    return row->allowed.source == RA_NOISE_ASSUMED;
}

void ra_section_gate_method(const RaVerdict *verdict, GString *out)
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

void ra_write_gate_page(const RaVerdict *verdict, const char *pictures, GString *out)
{
    g_string_append(out, "## Gate: ");
    ra_section_decision(verdict, out);
    g_string_append(out, pictures);

    g_autoptr(GPtrArray) sorted = ra_rows_by_urgency(verdict);
    RaAlignedQuantity *const *rows = (RaAlignedQuantity *const *)sorted->pdata;
    guint leading = 0;
    while (leading < MIN(sorted->len, LEADING_ROWS) &&
           (ra_row_matters(rows[leading]) || sorted->len <= LEADING_ROWS / 2))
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
    static RaRenderer *const sections[] = {ra_section_gate_method, ra_section_unresolved,
                                           ra_section_context, ra_section_flips};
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
