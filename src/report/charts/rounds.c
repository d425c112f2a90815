/* Draws each launch's value in launch order, in one small plot for each quantity. Interleaved runs
 * share the same rounds on the x axis. Other runs are drawn one after the other. */
#include "report/charts/verdict.h"

#include "base/instant.h"
#include "base/number.h"
#include "document/svg/plot.h"
#include "report/text/phrase.h"
#include "report/text/urgency.h"

#include <math.h>

enum {
    MAX_PLOTS = 24,
    MAX_MARKED_ROUNDS = 40, /* more marks than this would hide the lines */
    PLOT_HEIGHT = 96,
    LABEL_WIDTH = 88,
    PANEL_HEIGHT = PLOT_HEIGHT + 64,
};

static const struct {
    RaShape shape;
    const char *class;
} series[] = {
    {RA_DISC, "first"}, {RA_DIAMOND, "second"}, {RA_SQUARE, "third"}, {RA_CROSS, "fourth"}};

typedef struct {
    const RaVerdict *verdict;
    RaCanvas *canvas;
    guint *offsets; /* for each run, how many rounds are drawn before its first */
    guint rounds;
    bool is_dated; /* the order of the runs is known */
} Chart;

static guint rounds_of(const RaVerdict *verdict, guint run)
{
    return MAX(verdict->runs[run]->round_count, 1);
}

static int compare_starts(const void *left, const void *right, void *starts)
{
    gint64 a = ((const RaInstant *)starts)[*(const guint *)left].earliest;
    gint64 b = ((const RaInstant *)starts)[*(const guint *)right].earliest;
    return (a > b) - (a < b);
}

static void order_runs(Chart *chart)
{
    const RaVerdict *verdict = chart->verdict;
    g_autofree RaInstant *starts = g_new0(RaInstant, verdict->run_count);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint run = 0; run < verdict->run_count; run++) {
        chart->is_dated &= ra_instant_parse(verdict->runs[run]->started_at, &starts[run]);
        g_array_append_val(order, run);
    }
    if (chart->is_dated)
        g_array_sort_with_data(order, compare_starts, starts); /* a stable sort */
    for (guint i = 0; i < order->len; i++) {
        guint run = g_array_index(order, guint, i);
        chart->offsets[run] = verdict->is_interleaved ? 0 : chart->rounds;
        chart->rounds = MAX(chart->rounds, chart->offsets[run] + rounds_of(verdict, run));
    }
}

/* Values by round, with NaN for a round that has none. A value without launches is round 1. */
static GArray *points_of(const Chart *chart, const RaAlignedQuantity *quantity, guint run)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(RaPoint));
    const RaQuantity *measured = quantity->in_run[run];
    double first = chart->offsets[run] + 1;
    if (measured && ra_quantity_launch_count(measured) == 0)
        g_array_append_vals(points, &(RaPoint){first, measured->value}, 1);
    for (guint i = 0; measured && i < ra_quantity_launch_count(measured); i++) {
        const RaLaunch *launch = ra_quantity_launch(measured, i);
        if (i > 0 && ra_quantity_launch(measured, i - 1)->round + 1 < launch->round)
            g_array_append_vals(points, &(RaPoint){first, NAN}, 1);
        g_array_append_vals(points, &(RaPoint){first + launch->round, launch->value}, 1);
    }
    return points;
}

static void fit_values(RaPlot *plot, const GArray *points)
{
    for (guint i = 0; i < points->len; i++) {
        double value = g_array_index(points, RaPoint, i).y;
        plot->min.y = isfinite(value) ? fmin(plot->min.y, value) : plot->min.y;
        plot->max.y = isfinite(value) ? fmax(plot->max.y, value) : plot->max.y;
    }
}

static void draw_series(const Chart *chart, const RaPlot *plot, guint run, GArray *points)
{
    RaPoint *positions = (RaPoint *)(void *)points->data;
    const char *class = series[run % G_N_ELEMENTS(series)].class;
    for (guint i = 0; i < points->len; i++)
        positions[i] = ra_plot_place(plot, positions[i].x, positions[i].y);
    ra_draw_series(chart->canvas, class, series[run % G_N_ELEMENTS(series)].shape, positions,
                   points->len, chart->rounds <= MAX_MARKED_ROUNDS);
}

static void draw_panel(const Chart *chart, const RaAlignedQuantity *quantity, RaPoint corner,
                       double width)
{
    const RaVerdict *verdict = chart->verdict;
    RaCanvas *canvas = chart->canvas;
    RaPlot plot = {
        .top_left = {corner.x + LABEL_WIDTH, corner.y + 38},
        .bottom_right = {corner.x + width - 2 * RA_MARGIN, corner.y + 38 + PLOT_HEIGHT},
        .min = {0.5, INFINITY},
        .max = {chart->rounds + 0.5, -INFINITY},
    };
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint run = 0; run < verdict->run_count; run++) {
        g_ptr_array_add(runs, points_of(chart, quantity, run));
        fit_values(&plot, runs->pdata[run]);
    }
    const char *unit = quantity->info.unit;
    g_autofree char *tooltip =
        g_strdup_printf("%s (%s)", quantity->short_name, ra_phrase_outcome(verdict, quantity).text);
    g_autofree char *title = g_strconcat(quantity->short_name, unit ? ", in " : NULL, unit, NULL);
    ra_draw_group(canvas, tooltip);
    ra_draw_name(canvas, "name", (RaPoint){corner.x + RA_MARGIN, corner.y + 20}, title,
                 width - 2 * RA_MARGIN);
    guint step = ra_plot_step(chart->rounds, 6);
    for (guint round = step; round <= chart->rounds; round += step)
        ra_plot_x_tick(&plot, canvas, round, ra_phrase("%u", round).text);
    if (plot.min.y <= plot.max.y)
        ra_plot_y_ticks(&plot, canvas);
    for (guint run = 0; run < verdict->run_count; run++)
        draw_series(chart, &plot, run, runs->pdata[run]);
    ra_draw_end_group(canvas);
}

static bool has_rounds_to_plot(const RaVerdict *verdict, const RaAlignedQuantity *quantity)
{
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *measured = quantity->in_run[run];
        if (measured && ra_quantity_launch_count(measured) > 1 &&
            (quantity->class == RA_CLASS_NOISY || ra_quantity_launches_differ(measured)))
            return true;
    }
    return false;
}

static void draw_legend(const Chart *chart, guint plot_count)
{
    const RaVerdict *verdict = chart->verdict;
    RaCanvas *canvas = chart->canvas;
    ra_draw_caption(canvas, "note",
                    verdict->is_interleaved
                        ? "By round. The runs were interleaved, so drift moves them together."
                    : chart->is_dated ? "By round, one run after the other in order of their start."
                                      : "By round, with the runs in the order given: the records "
                                        "do not say which came first.");
    if (plot_count > MAX_PLOTS)
        ra_draw_caption(canvas, "note",
                        ra_phrase("The first %d of %s quantities, the most severe first.",
                                  MAX_PLOTS, ra_number_count(plot_count).text)
                            .text);
    double x = 0;
    for (guint run = 0; run < verdict->run_count; run++) {
        const char *class = series[run % G_N_ELEMENTS(series)].class;
        RaPoint key = ra_draw_legend_line(canvas, &x, class, verdict->run_labels[run]);
        if (chart->rounds <= MAX_MARKED_ROUNDS)
            ra_draw_mark(canvas, class, series[run % G_N_ELEMENTS(series)].shape, key);
    }
}

static void draw(const void *subject, RaCanvas *canvas)
{
    const RaVerdict *verdict = subject;
    g_autoptr(GPtrArray) sorted = ra_quantities_by_urgency(verdict);
    g_autoptr(GPtrArray) quantities = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++)
        if (has_rounds_to_plot(verdict, sorted->pdata[i]))
            g_ptr_array_add(quantities, sorted->pdata[i]);
    if (quantities->len == 0)
        return;
    g_autofree guint *offsets = g_new0(guint, verdict->run_count);
    Chart chart = {verdict, canvas, offsets, .is_dated = true};
    order_runs(&chart);
    draw_legend(&chart, quantities->len);

    guint columns = canvas->width < RA_WIDE || quantities->len == 1 ? 1 : 2;
    double width = canvas->width / columns;
    for (guint i = 0; i < MIN(quantities->len, MAX_PLOTS); i++) {
        canvas->y += i % columns == 0 ? PANEL_HEIGHT : 0;
        draw_panel(&chart, quantities->pdata[i],
                   (RaPoint){i % columns * width, canvas->y - PANEL_HEIGHT}, width);
    }
}

const RaChart ra_chart_rounds = {"rounds", "Values in launch order", draw};
