/* Each quantity's difference and interval against its tolerance, a class at a time. */
#include "report/charts/charts.h"

#include "base/number.h"
#include "document/svg/share_axis.h"
#include "judge/phrase.h"
#include "report/rows.h"

#include <math.h>

enum {
    MOST_NAMED = 40, /* in each class; the rest share a strip for each outcome */
    LEAST_NAME_WIDTH = 200,
    MOST_NAME_WIDTH = 340,
    FIGURE_WIDTH = 72,
    HALF_BAND = 6,
};

static const struct {
    RaShape shape;
    const char *class;
} marks[RA_PASS + 1] = {
    [RA_INCOMPARABLE] = {RA_SQUARE, "unknown"}, [RA_DIVERGED] = {RA_CROSS, "bad"},
    [RA_SHIFTED] = {RA_CROSS, "bad"},           [RA_INCOMPLETE] = {RA_SQUARE, "unknown"},
    [RA_CAPABILITY_GAP] = {RA_DIAMOND, "gap"},  [RA_PASS] = {RA_DISC, "good"},
};

typedef struct {
    const RaVerdict *verdict;
    RaCanvas *canvas;
    RaShareAxis axis;
    bool is_stacked; /* names stand above their marks, not beside them */
} Chart;

static double tolerance_of(const RaAlignedQuantity *row)
{
    return ra_aligned_share(row, ra_aligned_margin(row));
}

static RaShareAxis fit_axis(const RaVerdict *verdict, double left, double right)
{
    double narrowest = INFINITY;
    double widest = 0;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        const double shares[] = {1.5 * tolerance_of(row), ra_row_change(row), row->interval.low,
                                 row->interval.high};
        for (size_t j = 0; j < G_N_ELEMENTS(shares); j++)
            widest = isfinite(shares[j]) ? fmax(widest, fabs(shares[j])) : widest;
        if (tolerance_of(row) > 0)
            narrowest = fmin(narrowest, tolerance_of(row));
    }
    double reach = widest > 0 ? CLAMP(1.25 * widest, 1e-12, 10) : 0.02;
    return (RaShareAxis){left, right, CLAMP(narrowest / 2, reach / 1e4, reach), reach};
}

static double line_height(const Chart *chart)
{
    return chart->is_stacked ? 2 * RA_LINE_HEIGHT - 2 : RA_LINE_HEIGHT;
}

static RaPoint point_at(const Chart *chart, double share, double y)
{
    return (RaPoint){ra_share_axis_place(&chart->axis, share), y};
}

/* Takes the next line, and gives the height at which its marks go. */
static double start_line(const Chart *chart, const char *name, const char *figure)
{
    RaCanvas *canvas = chart->canvas;
    double y = canvas->y + RA_LINE_HEIGHT / 2.0 + (chart->is_stacked ? 1 : 0);
    ra_draw_name(canvas, "name", (RaPoint){RA_MARGIN, y}, name,
                 chart->is_stacked ? canvas->width - FIGURE_WIDTH - 2 * RA_MARGIN
                                   : chart->axis.left - 2 * RA_MARGIN);
    ra_draw_text(canvas, "name end", (RaPoint){canvas->width - RA_MARGIN, y}, figure);
    canvas->y += line_height(chart);
    y = canvas->y - RA_LINE_HEIGHT / 2.0;
    ra_draw_line(canvas, "guide", point_at(chart, -INFINITY, y), point_at(chart, INFINITY, y));
    return y;
}

static void draw_band(const Chart *chart, const char *class, RaInterval shares, double y)
{
    RaPoint corner = point_at(chart, shares.low, y - HALF_BAND);
    RaPoint opposite = point_at(chart, shares.high, y + HALF_BAND);
    ra_draw_box(chart->canvas, class, corner, opposite);
}

/* An end that runs off the axis has no cap. */
static void draw_interval(const Chart *chart, RaInterval interval, double y)
{
    const double ends[] = {interval.low, interval.high};
    ra_draw_line(chart->canvas, "interval", point_at(chart, ends[0], y),
                 point_at(chart, ends[1], y));
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (fabs(ends[i]) <= chart->axis.reach)
            ra_draw_line(chart->canvas, "cap", point_at(chart, ends[i], y - 3),
                         point_at(chart, ends[i], y + 3));
}

static bool has_interval(const RaAlignedQuantity *row)
{
    return !isnan(row->interval.low) && !isnan(row->interval.high);
}

static bool has_better_side(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    return verdict->mode == RA_GATE && row->info.better && !isnan(tolerance_of(row));
}

/* A row with no change to show has its mark in the margin, where it is not taken for one. */
static RaPoint mark_place(const Chart *chart, const RaAlignedQuantity *row, double y)
{
    double change = ra_row_change(row);
    return isnan(change) ? (RaPoint){chart->axis.right + 10, y} : point_at(chart, change, y);
}

static const char *label_of(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    return ra_affects_decision(row) ? row->name
                                    : ra_verdict_printf(verdict, "%s (advisory)", row->name);
}

static void draw_row(const Chart *chart, const RaAlignedQuantity *row)
{
    const RaVerdict *verdict = chart->verdict;
    const char *difference = ra_row_difference(verdict, row);
    ra_draw_group(chart->canvas,
                  ra_verdict_printf(verdict, "%s (%s): %s%s%s, tolerance %s", row->name,
                                    ra_row_outcome(verdict, row), difference,
                                    has_interval(row) ? ", interval " : "",
                                    ra_row_interval(verdict, row),
                                    ra_phrase_tolerance(verdict, &row->criteria)));
    double y = start_line(chart, label_of(verdict, row), difference);
    double tolerance = tolerance_of(row);
    if (has_better_side(verdict, row))
        draw_band(chart, "better",
                  (RaInterval){0, row->info.better == RA_BETTER_HIGHER ? INFINITY : -INFINITY}, y);
    if (!isnan(tolerance))
        draw_band(chart, "band", (RaInterval){-tolerance, tolerance}, y);
    if (has_interval(row))
        draw_interval(chart, row->interval, y);
    ra_draw_mark(chart->canvas, marks[row->outcome].class, marks[row->outcome].shape,
                 mark_place(chart, row, y));
    ra_draw_end_group(chart->canvas);
}

/* Rows of one outcome. Those that fall on one pixel share a mark, and the band is drawn only if it
 * is the same for all. */
static void draw_strip(const Chart *chart, const GPtrArray *rows)
{
    const RaAlignedQuantity *first = rows->pdata[0];
    const char *name = ra_verdict_printf(chart->verdict, "%s: %s",
                                         ra_phrase_count(chart->verdict, rows->len, "row", "rows"),
                                         ra_decision_word(chart->verdict->mode, first->outcome));
    ra_draw_group(chart->canvas, name);
    double y = start_line(chart, name, "");
    double tolerance = tolerance_of(first);
    bool shares_band = true;
    bool is_taken[RA_WIDE] = {false};
    for (guint i = 0; i < rows->len; i++) {
        shares_band &= fabs(tolerance_of(rows->pdata[i]) - tolerance) <= 1e-9 * tolerance;
        is_taken[lround(mark_place(chart, rows->pdata[i], y).x)] = true;
    }
    if (shares_band)
        draw_band(chart, "band", (RaInterval){-tolerance, tolerance}, y);
    for (int x = 0; x < RA_WIDE; x++)
        if (is_taken[x])
            ra_draw_mark(chart->canvas, marks[first->outcome].class, marks[first->outcome].shape,
                         (RaPoint){x, y});
    ra_draw_end_group(chart->canvas);
}

static void draw_class(const Chart *chart, const GPtrArray *sorted, RaClass class)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    GPtrArray *strips[RA_PASS + 1] = {0};
    RaCounts counts = ra_verdict_counts(chart->verdict);
    guint count = class == RA_CLASS_NOISY ? counts.noisy : counts.deterministic;
    guint strip_count = 0;
    for (guint i = 0; i < sorted->len; i++) {
        RaAlignedQuantity *row = sorted->pdata[i];
        if (row->class != class)
            continue;
        bool is_named = count <= MOST_NAMED || (ra_row_matters(row) && named->len < MOST_NAMED);
        GPtrArray **list = is_named ? &named : &strips[row->outcome];
        strip_count += !*list;
        *list = *list ? *list : g_ptr_array_new();
        g_ptr_array_add(*list, row);
    }
    if (count == 0)
        return;
    RaCanvas *canvas = chart->canvas;
    canvas->y += RA_MARGIN;
    ra_draw_caption(canvas, "heading",
                    ra_verdict_printf(chart->verdict, "%s %s", ra_number_count(count).text,
                                      ra_class_words[class]));
    canvas->y += chart->is_stacked ? RA_LINE_HEIGHT : 0;
    ra_share_axis_draw(&chart->axis, canvas, canvas->y,
                       canvas->y + (named->len + strip_count) * line_height(chart));
    for (guint i = 0; i < named->len; i++)
        draw_row(chart, named->pdata[i]);
    for (RaDecision outcome = 0; outcome <= RA_PASS; outcome++) {
        g_autoptr(GPtrArray) strip = strips[outcome];
        if (strip)
            draw_strip(chart, strip);
    }
}

static void draw_band_key(RaCanvas *canvas, double *x, const char *class, const char *label)
{
    RaPoint key = ra_draw_legend_label(canvas, x, label);
    ra_draw_box(canvas, class, (RaPoint){key.x - 9, key.y - HALF_BAND},
                (RaPoint){key.x + 9, key.y + HALF_BAND});
}

static void draw_legend(const RaVerdict *verdict, RaCanvas *canvas)
{
    bool occurs[RA_PASS + 1] = {false};
    const RaAlignedQuantity *with_interval = NULL;
    bool is_one_confidence = true;
    bool any_better = false;
    for (guint i = 0; i < verdict->rows->len; i++) {
        const RaAlignedQuantity *row = verdict->rows->pdata[i];
        bool has_one_word = verdict->mode == RA_GATE && row->outcome == RA_SHIFTED;
        occurs[has_one_word ? RA_DIVERGED : row->outcome] = true;
        if (has_interval(row)) {
            is_one_confidence &= !with_interval || with_interval->confidence == row->confidence;
            with_interval = row;
        }
        any_better |= has_better_side(verdict, row);
    }
    double x = 0;
    for (RaDecision outcome = 0; outcome <= RA_PASS; outcome++)
        if (occurs[outcome])
            ra_draw_mark(
                canvas, marks[outcome].class, marks[outcome].shape,
                ra_draw_legend_label(canvas, &x, ra_decision_word(verdict->mode, outcome)));
    draw_band_key(canvas, &x, "band", "tolerance");
    if (any_better)
        draw_band_key(canvas, &x, "better", "better");
    if (with_interval) {
        const char *label = is_one_confidence ? ra_verdict_printf(verdict, "%.4g%% interval",
                                                                  100 * with_interval->confidence)
                                              : "interval";
        ra_draw_legend_line(canvas, &x, "interval", label);
    }
}

static double name_width(const RaVerdict *verdict)
{
    glong longest = 0;
    for (guint i = 0; i < verdict->rows->len; i++)
        longest = MAX(longest, g_utf8_strlen(label_of(verdict, verdict->rows->pdata[i]), -1));
    return CLAMP(ceil(RA_CHARACTER_WIDTH * (double)longest) + 1, LEAST_NAME_WIDTH, MOST_NAME_WIDTH);
}

static void draw(const void *subject, RaCanvas *canvas)
{
    const RaVerdict *verdict = subject;
    if (verdict->rows->len == 0)
        return;
    bool is_stacked = canvas->width < RA_WIDE;
    double left = is_stacked ? 2.5 * RA_MARGIN : name_width(verdict) + 2 * RA_MARGIN;
    double right = canvas->width - (is_stacked ? left : FIGURE_WIDTH + 2 * RA_MARGIN);
    const Chart chart = {verdict, canvas, fit_axis(verdict, left, right), is_stacked};
    ra_draw_caption(canvas, "note",
                    ra_verdict_printf(verdict, "%s. The axis is logarithmic away from zero.",
                                      verdict->mode == RA_GATE  ? "The change from base to head"
                                      : verdict->run_count == 2 ? "The change from run1 to run2"
                                                                : "The widest change from one run "
                                                                  "to a later one"));
    draw_legend(verdict, canvas);
    g_autoptr(GPtrArray) sorted = ra_rows_by_urgency(verdict);
    RaClass first = ((const RaAlignedQuantity *)sorted->pdata[0])->class;
    draw_class(&chart, sorted, first);
    draw_class(&chart, sorted, first == RA_CLASS_NOISY ? RA_CLASS_DETERMINISTIC : RA_CLASS_NOISY);
}

const RaChart ra_chart_differences = {"differences", "Differences against the tolerance", draw};
