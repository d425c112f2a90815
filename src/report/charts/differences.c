/* Draws each quantity's change and interval against its tolerance, grouped by class. */
#include "report/charts/verdict.h"

#include "base/number.h"
#include "document/svg/change_axis.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <math.h>

enum {
    MAX_NAMED = 40, /* in each class; the other quantities share one line for each outcome */
    MIN_NAME_WIDTH = 200,
    MAX_NAME_WIDTH = 340,
    CHANGE_WIDTH = 72,
    BAND_HALF_HEIGHT = 6,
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
    RaChangeAxis axis;
    bool is_stacked; /* names go above their marks, not beside them */
} Chart;

static double tolerance_of(const RaAlignedQuantity *quantity)
{
    return ra_axis_fraction(&quantity->samples.axis, quantity->samples.axis.margin);
}

static RaChangeAxis fit_axis(const RaVerdict *verdict, double left, double right)
{
    double narrowest = INFINITY;
    double widest = 0;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        const double fractions[] = {1.5 * tolerance_of(quantity), ra_signed_change(quantity),
                                    quantity->test.interval.low, quantity->test.interval.high};
        for (size_t j = 0; j < G_N_ELEMENTS(fractions); j++)
            widest = isfinite(fractions[j]) ? fmax(widest, fabs(fractions[j])) : widest;
        if (tolerance_of(quantity) > 0)
            narrowest = fmin(narrowest, tolerance_of(quantity));
    }
    /* A quarter wider than the widest mark, and at most 1,000%. */
    double limit = widest > 0 ? CLAMP(1.25 * widest, 1e-12, 10) : 0.02;
    return (RaChangeAxis){left, right, CLAMP(narrowest / 2, limit / 1e4, limit), limit};
}

static double line_height(const Chart *chart)
{
    return chart->is_stacked ? 2 * RA_LINE_HEIGHT - 2 : RA_LINE_HEIGHT;
}

static RaPoint point_at(const Chart *chart, double fraction, double y)
{
    return (RaPoint){ra_change_axis_place(&chart->axis, fraction), y};
}

/* Draws the text of the next line, and returns the y position for its marks. */
static double start_line(const Chart *chart, const char *name, const char *change)
{
    RaCanvas *canvas = chart->canvas;
    double y = canvas->y + RA_LINE_HEIGHT / 2.0 + (chart->is_stacked ? 1 : 0);
    ra_draw_name(canvas, "name", (RaPoint){RA_MARGIN, y}, name,
                 chart->is_stacked ? canvas->width - CHANGE_WIDTH - 2 * RA_MARGIN
                                   : chart->axis.left - 2 * RA_MARGIN);
    ra_draw_text(canvas, "name end", (RaPoint){canvas->width - RA_MARGIN, y}, change);
    canvas->y += line_height(chart);
    y = canvas->y - RA_LINE_HEIGHT / 2.0;
    ra_draw_line(canvas, "guide", point_at(chart, -INFINITY, y), point_at(chart, INFINITY, y));
    return y;
}

static void draw_band(const Chart *chart, const char *class, RaInterval range, double y)
{
    RaPoint corner = point_at(chart, range.low, y - BAND_HALF_HEIGHT);
    RaPoint opposite = point_at(chart, range.high, y + BAND_HALF_HEIGHT);
    ra_draw_box(chart->canvas, class, corner, opposite);
}

/* An end that runs off the axis has no cap. */
static void draw_interval(const Chart *chart, RaInterval interval, double y)
{
    const double ends[] = {interval.low, interval.high};
    ra_draw_line(chart->canvas, "interval", point_at(chart, ends[0], y),
                 point_at(chart, ends[1], y));
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (fabs(ends[i]) <= chart->axis.limit)
            ra_draw_line(chart->canvas, "cap", point_at(chart, ends[i], y - 3),
                         point_at(chart, ends[i], y + 3));
}

static bool has_interval(const RaAlignedQuantity *quantity)
{
    return !isnan(quantity->test.interval.low) && !isnan(quantity->test.interval.high);
}

static bool has_better_side(const RaVerdict *verdict, const RaAlignedQuantity *quantity)
{
    return verdict->mode == RA_GATE && quantity->info.better != RA_BETTER_UNKNOWN &&
           !isnan(tolerance_of(quantity));
}

/* Without a change, the mark goes in the margin, so that it is not read as a change of zero. */
static RaPoint mark_position(const Chart *chart, const RaAlignedQuantity *quantity, double y)
{
    double change = ra_signed_change(quantity);
    return isnan(change) ? (RaPoint){chart->axis.right + 10, y} : point_at(chart, change, y);
}

static char *label_of(const RaAlignedQuantity *quantity)
{
    return g_strconcat(quantity->short_name, ra_affects_decision(quantity) ? "" : " (advisory)",
                       NULL);
}

static void draw_quantity(const Chart *chart, const RaAlignedQuantity *quantity)
{
    const RaVerdict *verdict = chart->verdict;
    RaPhrase change = ra_phrase_change(quantity);
    g_autofree char *label = label_of(quantity);
    g_autofree char *tooltip = g_strdup_printf(
        "%s (%s): %s%s%s, tolerance %s", quantity->short_name,
        ra_phrase_outcome(verdict, quantity).text, change.text,
        has_interval(quantity) ? ", interval " : "", ra_phrase_interval(quantity).text,
        ra_phrase_tolerance(&quantity->criteria).text);
    ra_draw_group(chart->canvas, tooltip);
    double y = start_line(chart, label, change.text);
    double tolerance = tolerance_of(quantity);
    if (has_better_side(verdict, quantity))
        draw_band(chart, "better",
                  (RaInterval){0, quantity->info.better == RA_BETTER_HIGHER ? INFINITY : -INFINITY},
                  y);
    if (!isnan(tolerance))
        draw_band(chart, "band", (RaInterval){-tolerance, tolerance}, y);
    if (has_interval(quantity))
        draw_interval(chart, quantity->test.interval, y);
    ra_draw_mark(chart->canvas, marks[quantity->outcome].class, marks[quantity->outcome].shape,
                 mark_position(chart, quantity, y));
    ra_draw_end_group(chart->canvas);
}

/* Draws many quantities of one outcome on one line. Those on the same pixel share a mark. The
 * tolerance band is drawn only if it is the same for all. */
static void draw_strip(const Chart *chart, const GPtrArray *quantities)
{
    const RaAlignedQuantity *first = quantities->pdata[0];
    RaPhrase label =
        ra_phrase("%s: %s", ra_phrase_count(quantities->len, "quantity", "quantities").text,
                  ra_decision_word(chart->verdict->mode, first->outcome));
    ra_draw_group(chart->canvas, label.text);
    double y = start_line(chart, label.text, "");
    double tolerance = tolerance_of(first);
    bool has_one_tolerance = true;
    bool has_mark[RA_WIDE] = {false};
    for (guint i = 0; i < quantities->len; i++) {
        has_one_tolerance &=
            fabs(tolerance_of(quantities->pdata[i]) - tolerance) <= 1e-9 * tolerance;
        has_mark[lround(mark_position(chart, quantities->pdata[i], y).x)] = true;
    }
    if (has_one_tolerance)
        draw_band(chart, "band", (RaInterval){-tolerance, tolerance}, y);
    for (int x = 0; x < RA_WIDE; x++)
        if (has_mark[x])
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
        RaAlignedQuantity *quantity = sorted->pdata[i];
        if (quantity->class != class)
            continue;
        bool is_named = count <= MAX_NAMED || (ra_is_notable(quantity) && named->len < MAX_NAMED);
        GPtrArray **list = is_named ? &named : &strips[quantity->outcome];
        strip_count += !*list;
        *list = *list ? *list : g_ptr_array_new();
        g_ptr_array_add(*list, quantity);
    }
    if (count == 0)
        return;
    RaCanvas *canvas = chart->canvas;
    canvas->y += RA_MARGIN;
    ra_draw_caption(canvas, "heading",
                    ra_phrase("%s %s", ra_number_count(count).text, ra_class_words[class]).text);
    canvas->y += chart->is_stacked ? RA_LINE_HEIGHT : 0;
    ra_change_axis_draw(&chart->axis, canvas, canvas->y,
                        canvas->y + (named->len + strip_count) * line_height(chart));
    for (guint i = 0; i < named->len; i++)
        draw_quantity(chart, named->pdata[i]);
    for (RaDecision outcome = 0; outcome <= RA_PASS; outcome++) {
        g_autoptr(GPtrArray) strip = strips[outcome];
        if (strip)
            draw_strip(chart, strip);
    }
}

static void draw_band_key(RaCanvas *canvas, double *x, const char *class, const char *label)
{
    RaPoint key = ra_draw_legend_label(canvas, x, label);
    ra_draw_box(canvas, class, (RaPoint){key.x - 9, key.y - BAND_HALF_HEIGHT},
                (RaPoint){key.x + 9, key.y + BAND_HALF_HEIGHT});
}

static void draw_legend(const RaVerdict *verdict, RaCanvas *canvas)
{
    bool occurs[RA_PASS + 1] = {false};
    const RaAlignedQuantity *with_interval = NULL;
    bool is_one_confidence = true;
    bool any_better = false;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        /* A gate calls both kinds of change "regression", so they share one legend entry. */
        bool is_merged = verdict->mode == RA_GATE && quantity->outcome == RA_SHIFTED;
        occurs[is_merged ? RA_DIVERGED : quantity->outcome] = true;
        if (has_interval(quantity)) {
            is_one_confidence &=
                !with_interval || with_interval->test.confidence == quantity->test.confidence;
            with_interval = quantity;
        }
        any_better |= has_better_side(verdict, quantity);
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
        RaPhrase label = is_one_confidence
                             ? ra_phrase("%.4g%% interval", 100 * with_interval->test.confidence)
                             : ra_phrase("interval");
        ra_draw_legend_line(canvas, &x, "interval", label.text);
    }
}

static double name_width(const RaVerdict *verdict)
{
    glong longest = 0;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        g_autofree char *label = label_of(verdict->quantities->pdata[i]);
        glong length = g_utf8_strlen(label, -1);
        longest = MAX(longest, length);
    }
    return CLAMP(ceil(RA_CHARACTER_WIDTH * (double)longest) + 1, MIN_NAME_WIDTH, MAX_NAME_WIDTH);
}

static void draw(const void *subject, RaCanvas *canvas)
{
    const RaVerdict *verdict = subject;
    if (verdict->quantities->len == 0)
        return;
    bool is_stacked = canvas->width < RA_WIDE;
    double left = is_stacked ? 2.5 * RA_MARGIN : name_width(verdict) + 2 * RA_MARGIN;
    double right = canvas->width - (is_stacked ? left : CHANGE_WIDTH + 2 * RA_MARGIN);
    const Chart chart = {verdict, canvas, fit_axis(verdict, left, right), is_stacked};
    g_autofree char *shown = verdict->run_count == 2
                                 ? g_strdup_printf("The change from %s to %s",
                                                   verdict->run_labels[0], verdict->run_labels[1])
                                 : g_strdup("The largest change from one run to a later one");
    g_autofree char *caption =
        g_strconcat(shown, ". The axis is logarithmic away from zero.", NULL);
    ra_draw_caption(canvas, "note", caption);
    draw_legend(verdict, canvas);
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    RaClass first = ((const RaAlignedQuantity *)sorted->pdata[0])->class;
    draw_class(&chart, sorted, first);
    draw_class(&chart, sorted, first == RA_CLASS_NOISY ? RA_CLASS_DETERMINISTIC : RA_CLASS_NOISY);
}

const RaChart ra_chart_differences = {"differences", "Differences against the tolerance", draw};
