#include "report/kld_report.h"

#include "base/number.h"
#include "report/html_markup.h"
#include "report/markup.h"

#include <math.h>

static void write_side(const RaKld *kld, RaSide side, const char *title, GString *out)
{
    const RaCapture *capture = kld->captures[side];
    const RaWindow *window = ra_capture_window(capture, 0);
    g_autofree char *name = g_path_get_basename(capture->path);
    g_string_append_printf(out, "- %s: ", title);
    ra_markup_excerpt(out, capture->manifest->model ? capture->manifest->model : name);
    g_string_append_printf(out, ", saved as %s\n",
                           ra_window_is_llama_base(window) ? "llama.cpp's codes"
                                                           : ra_dtype_name(window->dtype));
}

static void write_head(const RaKld *kld, GString *out)
{
    const RaWindowMatch *match = kld->match;
    const RaKldSummary *summary = &kld->summary;
    g_string_append_printf(out, "# KL divergence\n\n- Mean: **%.6g** nats", summary->mean.value);
    if (!isnan(summary->interval.low))
        g_string_append_printf(out, ", 95%% interval %.3g to %.3g", summary->interval.low,
                               summary->interval.high);
    g_string_append_c(out, '\n');
    write_side(kld, RA_REFERENCE, "Reference", out);
    write_side(kld, RA_CANDIDATE, "Candidate", out);
    g_string_append_printf(
        out, "- Positions: %s in %s window%s", ra_number_count(match->positions).text,
        ra_number_count(match->pairs->len).text, match->pairs->len == 1 ? "" : "s");
    if (match->context > 0)
        g_string_append_printf(out, ", context %u", match->context);
    if (match->stride > 0)
        g_string_append_printf(out, ", stride %u", match->stride);
    g_string_append_printf(out, ", vocabulary %s\n", ra_number_count(match->vocabulary).text);
}

static void add_figure(RaGrid *table, const char *title, RaEstimate figure)
{
    if (isnan(figure.value))
        return;
    ra_grid_cell(table, title);
    ra_grid_printf(table, "%.6g", figure.value);
    if (isnan(figure.stderr_))
        ra_grid_cell(table, "");
    else
        ra_grid_printf(table, "%.3g", figure.stderr_);
}

static void write_means(const RaKldSummary *summary, GString *out)
{
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"figure", ">value", ">standard error", NULL});
    add_figure(table, "mean KLD", summary->mean);
    add_figure(table, "same top token, %", summary->same_top_pct);
    add_figure(table, "perplexity, reference", summary->perplexities[RA_REFERENCE]);
    add_figure(table, "perplexity, candidate", summary->perplexities[RA_CANDIDATE]);
    add_figure(table, "log of their ratio", summary->log_perplexity_ratio);
    add_figure(table, "mean Δp, %", summary->delta_p_mean);
    add_figure(table, "RMS Δp, %", summary->delta_p_rms);
    ra_grid_write(table, out);
    if (!isnan(summary->mean.stderr_))
        g_string_append_printf(
            out,
            "\nThe errors come from %u batches of the text. They say how other text "
            "might score, and nothing about reruns.\n",
            summary->mean.batches);
}

static void write_quantiles(const RaKldSummary *summary, GString *out)
{
    bool has_targets = summary->targets > 0;
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"percentile", ">KLD", has_targets ? ">Δp, %" : NULL, NULL});
    for (size_t i = RA_QUANTILES; i-- > 0;) {
        ra_grid_cell(table, ra_quantiles[i].title);
        ra_grid_printf(table, "%.6g", summary->quantiles[i]);
        if (has_targets)
            ra_grid_printf(table, "%.4g", summary->delta_p_quantiles[i]);
    }
    ra_markup_heading(out, "Percentiles");
    ra_grid_write(table, out);
}

static void write_worst(const RaKldSummary *summary, GString *out)
{
    bool has_targets = summary->targets > 0;
    g_autoptr(RaGrid) table = ra_grid_with(
        (const char *[]){">window", ">row", ">KLD", ">reference's top", ">candidate's top",
                         has_targets ? ">next token" : NULL, NULL});
    for (guint i = 0; i < summary->worst_count; i++) {
        const RaWorstPosition *position = &summary->worst[i];
        ra_grid_printf(table, "%u", position->window);
        ra_grid_printf(table, "%u", position->row);
        ra_grid_printf(table, "%.6g", position->divergence);
        for (RaSide side = 0; side < RA_SIDES; side++)
            ra_grid_printf(table, "%u", position->tops[side]);
        if (position->target != RA_NO_TOKEN)
            ra_grid_printf(table, "%d", position->target);
        else if (has_targets)
            ra_grid_cell(table, "");
    }
    ra_markup_heading(out, "Worst positions");
    ra_grid_write(table, out);
}

static void write_details(const RaKld *kld, GString *out)
{
    write_means(&kld->summary, out);
    write_quantiles(&kld->summary, out);
    if (kld->summary.worst_count > 0)
        write_worst(&kld->summary, out);
    g_autoptr(GPtrArray) notes = ra_kld_notes(kld);
    if (notes->len > 0)
        ra_markup_heading(out, "Notes");
    for (guint i = 0; i < notes->len; i++)
        ra_markup_paragraph(out, notes->pdata[i]);
}

void ra_kld_write_page(const RaKld *kld, GString *out)
{
    write_head(kld, out);
    write_details(kld, out);
}

void ra_kld_write_html(const RaKld *kld, GString *out)
{
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) details = g_string_new(NULL);
    write_head(kld, head);
    ra_markup_heading(details, "Figures");
    write_details(kld, details);
    ra_html_begin(out, "KL divergence");
    ra_html_from_markup(out, head->str);
    ra_chart_write_figure(&ra_chart_kld_distribution, &kld->summary, out);
    ra_chart_write_figure(&ra_chart_kld_by_position, &kld->summary, out);
    ra_html_from_markup(out, details->str);
    ra_html_end(out);
}
