#include "bundle/verify/spellings.h"

#include "base/number.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    DIFFERENCE_DIGITS = 12,     /* significant digits, in JSON and CSV */
    MAX_PAGE_NAME_LENGTH = 1000 /* a page's table cuts a longer name */
};

/* Rounding an estimate for verdict.json changed it by at most this share. */
static const double ESTIMATE_ROUNDING = 5e-6;

/* The cell that is being spelled, and the list that its spellings go to. */
typedef struct {
    const RaExpected *expected;
    const RaExpectedRow *row;
    const RaAlignedQuantity *quantity;
    RaSpellingStyle style;
    GPtrArray *spellings;
} Cell;

G_GNUC_PRINTF(2, 3) static void add(const Cell *cell, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(cell->spellings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static double value_in_run(const RaAlignedQuantity *quantity, guint run)
{
    const RaQuantity *in_run = quantity->in_run[run];
    return in_run && ra_quantity_is_finite(in_run) ? in_run->value : NAN;
}

static RaNumberText json_number(double value)
{
    return isfinite(value) ? ra_number_exact(value) : (RaNumberText){"null"};
}

/* A number in JSON or CSV. */
static void add_number(const Cell *cell, double value, int digits)
{
    if (cell->style == RA_SPELL_AS_JSON)
        add(cell, "%s", json_number(ra_number_round(value, digits)).text);
    else if (isfinite(value))
        add(cell, "%.*g", digits, value + 0.0); /* -0 becomes 0 */
    else
        add(cell, "%s", "");
}

static void add_boolean(const Cell *cell, bool value)
{
    add(cell, "%s", value ? "true" : "false");
}

static void spell_value(const Cell *cell, guint run)
{
    double value = value_in_run(cell->quantity, run);
    if (cell->style == RA_SPELL_AS_CSV)
        add(cell, "%s", isnan(value) ? "" : ra_number_exact(value).text);
    else if (isnan(value))
        add(cell, "%s", cell->quantity->in_run[run] ? "not finite" : "missing");
    else
        add(cell, "%g", value + 0.0);
}

static void spell_value_list(const Cell *cell)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint run = 0; run < cell->expected->run_labels->len; run++)
        g_string_append_printf(list, "%s%s", run > 0 ? "," : "",
                               json_number(value_in_run(cell->quantity, run)).text);
    add(cell, "[%s]", list->str);
}

static void spell_absolute_difference(const Cell *cell)
{
    if (cell->style != RA_SPELL_AS_PAGE)
        add_number(cell, cell->quantity->abs_diff, DIFFERENCE_DIGITS);
    else if (isnan(cell->quantity->abs_diff))
        add(cell, "n/a");
    else
        add(cell, "%g", cell->quantity->abs_diff);
}

static void spell_relative_difference(const Cell *cell)
{
    if (cell->style != RA_SPELL_AS_PAGE)
        add_number(cell, cell->quantity->rel_diff, DIFFERENCE_DIGITS);
    else if (isfinite(cell->quantity->rel_diff))
        add(cell, "%.3f%%", 100 * cell->quantity->rel_diff);
    else
        add(cell, "n/a");
}

static void spell_estimate(const Cell *cell)
{
    if (cell->expected->verdict->mode == RA_GATE)
        add_number(cell, cell->row->estimate, RA_EXPECTED_ESTIMATE_DIGITS);
}

static void add_signed_percent(const Cell *cell, double share)
{
    double size = fabs(share);
    if (!isfinite(share))
        add(cell, "n/a");
    else if (size >= 10)
        add(cell, "%c%s", share < 0 ? '-' : '+', ra_number_percent(size).text);
    else if (size < 5e-5)
        add(cell, "0.00%%");
    else
        add(cell, "%+.*f%%", size < 0.1 ? 2 : 1, 100 * share);
}

/* The relative difference, negative if the later of the two extreme values is the lower one. */
static double signed_difference(const RaAlignedQuantity *quantity)
{
    if (!isfinite(quantity->rel_diff))
        return NAN;
    const RaQuantity *earlier = NULL;
    const RaQuantity *later = NULL;
    ra_sample_set_extremes(&quantity->samples, &earlier, &later);
    bool fell = later->value < earlier->value;
    return fell ? -quantity->rel_diff : quantity->rel_diff;
}

static void add_change(const Cell *cell, double estimate)
{
    const RaAlignedQuantity *quantity = cell->quantity;
    double change = isfinite(estimate) ? estimate : signed_difference(quantity);
    if (isnan(change))
        add(cell, "%s",
            quantity->samples.count < 2         ? "no pair"
            : quantity->samples.axis.scale == 0 ? "from zero"
                                                : "n/a");
    else if (change == 0)
        add(cell, "0%%");
    else if (fabs(change) < 1e-3)
        add(cell, "%+.2g%%", 100 * change);
    else
        add_signed_percent(cell, change);
    /* A gate's Markdown shows only the estimate, and never more than two decimals. */
    if (cell->expected->verdict->mode == RA_GATE)
        add_signed_percent(cell, estimate);
}

static void spell_judged_change(const Cell *cell)
{
    add_change(cell, cell->row->estimate);
    if (cell->row->has_other_estimate) {
        add_change(cell, cell->row->estimate * (1 - ESTIMATE_ROUNDING));
        add_change(cell, cell->row->estimate * (1 + ESTIMATE_ROUNDING));
    }
}

/* A table gives the change in the values. Charts, and the tables of 0.1.0, give the judged one. */
static void spell_change(const Cell *cell)
{
    spell_judged_change(cell);
    const RaSampleSet *samples = &cell->quantity->samples;
    if (samples->count < 2)
        return;
    const RaQuantity *earlier = NULL;
    const RaQuantity *later = NULL;
    ra_sample_set_extremes(samples, &earlier, &later);
    add_change(cell, ra_axis_fraction(&samples->axis, later->value - earlier->value));
}

/* The unsigned difference in an audit's table of tests against noise. */
static void spell_tested_difference(const Cell *cell)
{
    if (cell->expected->verdict->mode != RA_AUDIT)
        return;
    if (isfinite(cell->quantity->rel_diff))
        add(cell, "%s", ra_number_percent(cell->quantity->rel_diff).text);
    else if (isfinite(cell->quantity->abs_diff))
        add(cell, "%g", cell->quantity->abs_diff);
}

char *ra_tolerance_spelling(const RaCriteria *criteria)
{
    double percent = 100 * criteria->relative;
    if (criteria->absolute == 0)
        return percent == 0 ? g_strdup("exact") : g_strdup_printf("%g%%", percent);
    return percent == 0 ? g_strdup_printf("%g", criteria->absolute)
                        : g_strdup_printf("%g%% or %g", percent, criteria->absolute);
}

static void spell_tolerance(const Cell *cell)
{
    g_ptr_array_add(cell->spellings, ra_tolerance_spelling(&cell->quantity->criteria));
}

static void add_limit(const Cell *cell, double limit)
{
    add_number(cell, limit, cell->style == RA_SPELL_AS_CSV ? DIFFERENCE_DIGITS : DBL_DECIMAL_DIG);
}

static void spell_relative_tolerance(const Cell *cell)
{
    add_limit(cell, cell->quantity->criteria.relative);
}

static void spell_absolute_tolerance(const Cell *cell)
{
    add_limit(cell, cell->quantity->criteria.absolute);
}

static void spell_min(const Cell *cell)
{
    add_limit(cell, cell->quantity->criteria.min);
}

static void spell_max(const Cell *cell)
{
    add_limit(cell, cell->quantity->criteria.max);
}

static void spell_pass(const Cell *cell)
{
    if (cell->style == RA_SPELL_AS_PAGE)
        add(cell, "%s", cell->row->pass ? "yes" : "NO");
    else
        add_boolean(cell, cell->row->pass);
}

static void spell_outcome(const Cell *cell)
{
    g_ptr_array_add(cell->spellings, cell->style == RA_SPELL_AS_PAGE
                                         ? ra_expected_outcome_text(cell->row)
                                         : g_strdup(cell->row->outcome));
}

static void spell_advisory(const Cell *cell)
{
    add_boolean(cell, cell->row->is_advisory);
}

static void spell_improved(const Cell *cell)
{
    add_boolean(cell, cell->row->is_improved);
}

static void spell_new(const Cell *cell)
{
    add_boolean(cell, cell->row->is_new);
}

static void spell_decision(const Cell *cell)
{
    add(cell, "%s", cell->expected->decision);
}

/* The checked columns, besides the one for each run's value. */
static const struct {
    const char *titles[RA_SPELL_AS_PAGE + 1]; /* in JSON, in CSV and on a page; NULL if absent */
    void (*spell)(const Cell *cell);
} columns[] = {
    {{"values", NULL, NULL}, spell_value_list},
    {{"abs_diff", "abs_diff", "abs diff"}, spell_absolute_difference},
    {{"rel_diff", "rel_diff", "rel diff"}, spell_relative_difference},
    {{"effect", "effect", NULL}, spell_estimate},
    {{NULL, NULL, "change"}, spell_change},
    {{NULL, NULL, "judged change"}, spell_judged_change},
    {{NULL, NULL, "difference"}, spell_tested_difference},
    {{NULL, NULL, "tolerance"}, spell_tolerance},
    {{"tolerance.relative", "relative_tolerance", NULL}, spell_relative_tolerance},
    {{"tolerance.absolute", "absolute_tolerance", NULL}, spell_absolute_tolerance},
    {{"tolerance.min", NULL, NULL}, spell_min},
    {{"tolerance.max", NULL, NULL}, spell_max},
    {{"pass", "pass", "pass"}, spell_pass},
    {{"outcome", "outcome", "outcome"}, spell_outcome},
    {{"advisory", NULL, NULL}, spell_advisory},
    {{"improved", NULL, NULL}, spell_improved},
    {{"new", NULL, NULL}, spell_new},
    {{NULL, "decision", NULL}, spell_decision},
};

GPtrArray *ra_cell_spellings(const RaExpected *expected, const RaExpectedRow *row,
                             RaSpellingStyle style, const char *title)
{
    const Cell cell = {expected, row, row->quantity, style, g_ptr_array_new_with_free_func(g_free)};
    guint run = 0;
    if (g_ptr_array_find_with_equal_func(expected->run_labels, title, g_str_equal, &run))
        spell_value(&cell, run);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (g_strcmp0(columns[i].titles[style], title) == 0)
            columns[i].spell(&cell);
    return cell.spellings;
}

/* Pages drop the spaces around a name. HTML and SVG also escape two characters that XML forbids. */
static void add_page_names(GPtrArray *names, const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ra_text_append_visible(text, name);
    g_ptr_array_add(names, g_strstrip(g_strdup(text->str)));
    guint escaped = g_string_replace(text, "\xEF\xBF\xBE", "\\ufffe", 0) +
                    g_string_replace(text, "\xEF\xBF\xBF", "\\uffff", 0);
    if (escaped > 0)
        g_ptr_array_add(names, g_strstrip(g_strdup(text->str)));
}

GPtrArray *ra_name_spellings(const RaExpectedRow *row, RaSpellingStyle style)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (style == RA_SPELL_AS_JSON) {
        g_ptr_array_add(names, g_strdup(row->name));
    } else if (style == RA_SPELL_AS_CSV) {
        /* An apostrophe keeps a spreadsheet from reading a name as a formula or a number. */
        g_ptr_array_add(names, ra_text_visible(row->name));
        g_ptr_array_add(names, g_strconcat("'", names->pdata[0], NULL));
    } else {
        add_page_names(names, row->name);
        if (row->quantity->short_name != row->quantity->name)
            add_page_names(names, row->quantity->short_name);
        g_autofree char *shortened = ra_text_shorten(row->name, MAX_PAGE_NAME_LENGTH);
        if (!g_str_equal(shortened, row->name))
            add_page_names(names, shortened);
    }
    return names;
}
