/* The charts of a comparison of logits, whose RaKldSummary is their subject. Divergences span many
 * decades, so their axes are logarithmic. */
#include "report/kld_report.h"

#include "base/number.h"
#include "document/svg/plot.h"

#include <math.h>

enum { PLOT_HEIGHT = 180, LABEL_WIDTH = 64 };

/* Takes the room for a plot, and for the labels and the title of its horizontal axis. */
static RaPlot place_plot(RaCanvas *canvas, RaPoint least, RaPoint most, const char *x_title)
{
    double top = canvas->y + RA_LINE_HEIGHT;
    RaPlot plot = {
        {LABEL_WIDTH, top}, {canvas->width - 2 * RA_MARGIN, top + PLOT_HEIGHT}, least, most};
    canvas->y = plot.bottom_right.y + 2.5 * RA_LINE_HEIGHT;
    ra_draw_text(canvas, "note middle",
                 (RaPoint){(plot.top_left.x + plot.bottom_right.x) / 2, canvas->y - RA_MARGIN},
                 x_title);
    return plot;
}

static void draw_decades(const RaPlot *plot, RaCanvas *canvas, bool is_across)
{
    int least = (int)(is_across ? plot->least.x : plot->least.y);
    int most = (int)(is_across ? plot->most.x : plot->most.y);
    int step = (int)ra_plot_step(most - least, is_across && canvas->width >= RA_WIDE ? 12 : 6);
    for (int decade = least; decade <= most; decade += step) {
        g_autofree char *label = g_strdup_printf("%g", pow(10, decade));
        (is_across ? ra_plot_x_tick : ra_plot_y_tick)(plot, canvas, decade, label);
    }
}

static double bin_start(guint bin)
{
    return RA_LOWEST_DECADE + (double)bin / RA_BINS_PER_DECADE;
}

static void draw_bar(const RaPlot *plot, RaCanvas *canvas, guint bin, guint count)
{
    g_autofree char *tooltip =
        g_strdup_printf("%.2g to %.2g: %s", pow(10, bin_start(bin)), pow(10, bin_start(bin + 1)),
                        ra_number_count(count).text);
    RaPoint foot = ra_plot_place(plot, bin_start(bin), 0);
    RaPoint top = ra_plot_place(plot, bin_start(bin + 1), count);
    ra_draw_group(canvas, tooltip);
    /* The few rows of the tail matter most, so a bar never vanishes. */
    ra_draw_box(canvas, "bar", foot, (RaPoint){top.x - 1, fmin(top.y, foot.y - 1.5)});
    ra_draw_end_group(canvas);
}

static void draw_distribution(const void *subject, RaCanvas *canvas)
{
    const RaKldSummary *summary = subject;
    const RaKldHistograms *histograms = &summary->histograms;
    RaPoint least = {INFINITY, 0};
    RaPoint most = {-INFINITY, 0};
    for (guint bin = 0; bin < RA_DIVERGENCE_BINS; bin++) {
        if (histograms->bins[bin] > 0) {
            least.x = fmin(least.x, floor(bin_start(bin)));
            most = (RaPoint){ceil(bin_start(bin + 1)), fmax(most.y, histograms->bins[bin])};
        }
    }
    g_autofree char *left_out =
        g_strdup_printf("Not shown: %s with a divergence of zero or below 1e%d.",
                        ra_number_count(histograms->below_bins).text, RA_LOWEST_DECADE);
    ra_draw_caption(canvas, "note", "The number of positions, by their divergence.");
    if (histograms->below_bins > 0)
        ra_draw_caption(canvas, "note", left_out);
    if (most.y == 0)
        return;
    double x = 0;
    ra_draw_legend_line(canvas, &x, "second", "mean");
    RaPlot plot = place_plot(canvas, least, most, "KL divergence, nats");
    draw_decades(&plot, canvas, true);
    for (guint count = 0; count <= most.y; count += ra_plot_step(most.y, 5))
        ra_plot_y_tick(&plot, canvas, count, ra_number_count(count).text);
    for (guint bin = 0; bin < RA_DIVERGENCE_BINS; bin++)
        if (histograms->bins[bin] > 0)
            draw_bar(&plot, canvas, bin, histograms->bins[bin]);
    double mean = log10(summary->mean.value);
    if (mean >= least.x && mean <= most.x)
        ra_draw_line(canvas, "second", ra_plot_place(&plot, mean, 0),
                     ra_plot_place(&plot, mean, most.y));
}

static void draw_bands(const RaKldHistograms *histograms, const RaPlot *plot, RaCanvas *canvas,
                       bool of_max)
{
    RaPoint points[RA_POSITION_BANDS];
    guint count = 0;
    for (guint start = histograms->first_position; start < histograms->end_position;
         start += histograms->band_width) {
        RaPositionBand band = histograms->bands[count];
        double middle =
            (start + MIN(start + histograms->band_width, histograms->end_position) - 1) / 2.0;
        points[count++] = ra_plot_place(plot, middle, log10(of_max ? band.max : band.mean));
    }
    ra_draw_series(canvas, of_max ? "second" : "first", of_max ? RA_DIAMOND : RA_DISC, points,
                   count, canvas->width >= RA_WIDE);
}

static void draw_by_position(const void *subject, RaCanvas *canvas)
{
    const RaKldHistograms *histograms = &((const RaKldSummary *)subject)->histograms;
    RaPoint least = {histograms->first_position - 0.5, INFINITY};
    RaPoint most = {histograms->end_position - 0.5, -INFINITY};
    for (guint i = 0; i < RA_POSITION_BANDS; i++) {
        if (histograms->bands[i].mean > 0) {
            least.y = fmin(least.y, floor(log10(histograms->bands[i].mean)));
            most.y = fmax(most.y, floor(log10(histograms->bands[i].max)) + 1);
        }
    }
    if (least.y > most.y)
        return;
    g_autofree char *caption = g_strdup_printf(
        "In nats, over all windows, and %u position%s at a time. A gap is a divergence of zero.",
        histograms->band_width, histograms->band_width > 1 ? "s" : "");
    ra_draw_caption(canvas, "note", caption);
    double x = 0;
    ra_draw_legend_line(canvas, &x, "first", "mean");
    ra_draw_legend_line(canvas, &x, "second", "maximum");
    RaPlot plot = place_plot(canvas, least, most, "position in the window");
    draw_decades(&plot, canvas, false);
    guint step = ra_plot_step(most.x - least.x, 5);
    for (guint position = (histograms->first_position + step - 1) / step * step;
         position < histograms->end_position; position += step)
        ra_plot_x_tick(&plot, canvas, position, ra_number_count(position).text);
    draw_bands(histograms, &plot, canvas, true);
    draw_bands(histograms, &plot, canvas, false);
}

const RaChart ra_chart_kld_distribution = {"distribution", "Distribution", draw_distribution};
const RaChart ra_chart_kld_by_position = {"positions", "Divergence by position", draw_by_position};
