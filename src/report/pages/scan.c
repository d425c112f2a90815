/* A scan as a page: the decision and the findings first, and then the figures. */
#include "report/scan_report.h"

#include "base/number.h"
#include "report/markup.h"

#include <math.h>

enum { MOST_OF_A_KIND = 12, MOST_FAMILIES = 40 };

static const char *const match_phrases[] = {"not compared", "identical", "rounding only",
                                            "different"};

static void figure_cell(RaGrid *table, double value)
{
    if (isfinite(value))
        ra_grid_printf(table, "%.4g", value);
    else
        ra_grid_cell(table, "");
}

static void percent_cell(RaGrid *table, double share)
{
    ra_grid_cell(table, isfinite(share) ? ra_number_percent(share).text : "");
}

static void write_model(const char *label, const RaModel *model, GString *out)
{
    g_string_append_printf(out, "- %s: ", label);
    ra_markup_text(out, model->path);
    if (model->tensors->len > 0) {
        g_string_append_printf(out, " (%s, %s tensor%s", ra_model_format_words[model->format],
                               ra_number_count(model->tensors->len).text,
                               model->tensors->len == 1 ? "" : "s");
        if (model->files->len > 1)
            g_string_append_printf(out, ", %u files", model->files->len);
        g_string_append_c(out, ')');
    }
    g_string_append_c(out, '\n');
}

static void write_opening(const RaScan *scan, GString *out)
{
    g_string_append(out, "# Model scan\n\n");
    write_model("Model", scan->model, out);
    if (scan->source)
        write_model("Source", scan->source, out);
    g_string_append_printf(out, "- Decision: **%s**\n", ra_scan_decision_words[scan->decision]);
    ra_markup_paragraph(out, scan->reason);
}

static void write_findings(const GPtrArray *findings, GString *out)
{
    if (findings->len == 0)
        return;
    ra_markup_heading(out, "Findings");
    g_string_append_c(out, '\n');
    for (guint start = 0, end = 0; start < findings->len; start = end) {
        RaFound what = ((const RaScanFinding *)findings->pdata[start])->what;
        g_autofree char *label = g_strdup_printf(
            "- %s, `%s`: ", ra_scan_decision_words[ra_found_severity(what)], ra_found_code(what));
        for (; end < findings->len; end++) {
            const RaScanFinding *finding = findings->pdata[end];
            if (finding->what != what)
                break;
            if (end - start >= MOST_OF_A_KIND)
                continue;
            g_autofree char *sentence =
                g_strdup_printf("%s %s.", ra_scan_finding_subject(finding), finding->message);
            ra_markup_excerpt(g_string_append(out, label), sentence);
            g_string_append_c(out, '\n');
        }
        if (end - start > MOST_OF_A_KIND)
            g_string_append_printf(out, "%sand %s more, which `--format json` lists.\n", label,
                                   ra_number_count(end - start - MOST_OF_A_KIND).text);
    }
}

static void write_comparison(const RaScan *scan, GString *out)
{
    static const RaMatch order[] = {RA_MATCH_IDENTICAL, RA_MATCH_ROUNDING, RA_MATCH_DIFFERENT,
                                    RA_MATCH_NOT_COMPARED};
    ra_markup_heading(out, "Against the source");
    g_autoptr(RaGrid) table =
        ra_grid_with((const char *[]){"result", ">tensors", ">most error / RMS", "in", NULL});
    for (size_t row = 0; row < G_N_ELEMENTS(order); row++) {
        const RaModelTensor *worst = NULL;
        for (guint i = 0; i < scan->model->tensors->len; i++) {
            const RaModelTensor *tensor = scan->model->tensors->pdata[i];
            if (tensor->comparison.match == order[row] &&
                tensor->comparison.relative_error > (worst ? worst->comparison.relative_error : 0))
                worst = tensor;
        }
        ra_grid_cell(table, match_phrases[order[row]]);
        ra_grid_cell(table, ra_number_count(scan->matches[order[row]]).text);
        percent_cell(table, worst ? worst->comparison.relative_error : NAN);
        ra_grid_cell(table, worst ? worst->name : "");
    }
    ra_grid_write(table, out);
}

static void add_family(const RaFamily *family, guint count, RaGrid *table)
{
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (int kind = RA_F32_NONE + 1; kind < RA_F32_KIND_COUNT; kind++) {
        if (family->kinds[kind] == 0)
            continue;
        if (family->kinds[kind] < count)
            g_string_append_printf(kinds, "%s%u ", kinds->len > 0 ? ", " : "", family->kinds[kind]);
        g_string_append(kinds, ra_f32_kind_phrases[kind]);
    }
    ra_grid_cell(table, family->name);
    ra_grid_cell(table, ra_number_count(count).text);
    percent_cell(table, family->zero_low_share);
    figure_cell(table, family->f32_rms);
    figure_cell(table, family->f16_rms);
    figure_cell(table, family->f16_to_f32_ratio);
    ra_grid_cell(table, kinds->str);
}

static void write_families(const RaScan *scan, GString *out)
{
    g_autoptr(RaGrid) table = ra_grid_with((const char *[]){
        "family", ">tensors", ">zero lows", ">RMS as f32", ">RMS as f16", ">ratio", "kind", NULL});
    guint families = 0;
    guint undecidable = 0;
    for (guint i = 0; i < scan->families->len; i++) {
        const RaFamily *family = scan->families->pdata[i];
        guint count = family->members->len - family->kinds[RA_F32_NONE];
        undecidable += family->kinds[RA_F32_UNDECIDABLE];
        if (count > 0 && families++ < MOST_FAMILIES)
            add_family(family, count, table);
    }
    if (families == 0)
        return;
    ra_markup_heading(out, "F32 tensors");
    ra_grid_write(table, out);
    g_string_append(out,
                    "\nFigures are medians. RMS as f16 reads the high half of each value as an "
                    "f16.\n");
    if (families > MOST_FAMILIES)
        g_string_append_printf(out, "`--format json` has %s more families.\n",
                               ra_number_count(families - MOST_FAMILIES).text);
    if (undecidable > 0 && !scan->source)
        g_string_append_printf(out,
                               "For %s of them, widened bf16 and misplaced f16 look alike. That is "
                               "no finding, and\n`--against` the checkpoint settles it.\n",
                               ra_number_count(undecidable).text);
}

static void add_tensor(const RaScan *scan, const RaModelTensor *tensor, RaGrid *table)
{
    RaF32Kind kind = tensor->f32.kind;
    ra_grid_cell(table, tensor->name);
    ra_grid_cell(table, tensor->type_name);
    ra_grid_cell(table, ra_number_count((double)tensor->elements).text);
    double rms = ra_tensor_rms(tensor);
    if (isfinite(rms) && ra_type_is_quantised(tensor->type))
        ra_grid_printf(table, "about %.2g", rms);
    else
        figure_cell(table, rms);
    percent_cell(table, kind ? ra_f32_zero_low_share(&tensor->stats) : NAN);
    figure_cell(table, kind ? ra_f32_rms_as_f16(&tensor->stats) : NAN);
    ra_grid_cell(table, ra_f32_kind_phrases[kind]);
    if (scan->source) {
        ra_grid_cell(table, match_phrases[tensor->comparison.match]);
        percent_cell(table, tensor->comparison.relative_error);
    }
    g_autoptr(GString) codes = g_string_new(NULL);
    for (guint i = 0; i < tensor->findings->len; i++)
        g_string_append_printf(codes, "%s%s", i > 0 ? ", " : "",
                               ra_found_code(((RaScanFinding *)tensor->findings->pdata[i])->what));
    ra_grid_cell(table, codes->str);
}

static void write_tensors(const RaScan *scan, const GPtrArray *listed, GString *out)
{
    ra_markup_heading(out, "Tensors");
    g_autoptr(RaGrid) table = ra_grid_with((const char *[]){
        "tensor", "type", ">elements", ">RMS", ">zero lows", ">RMS as f16", "kind", NULL});
    if (scan->source) {
        ra_grid_column(table, "against", RA_LEFT);
        ra_grid_column(table, "error / RMS", RA_RIGHT);
    }
    ra_grid_column(table, "findings", RA_LEFT);
    for (guint i = 0; i < listed->len; i++)
        add_tensor(scan, listed->pdata[i], table);
    ra_grid_write(table, out);
}

void ra_render_scan_markdown(const RaScan *scan, const GPtrArray *listed, GString *out)
{
    write_opening(scan, out);
    write_findings(scan->findings, out);
    if (scan->source && scan->model->tensors->len > 0)
        write_comparison(scan, out);
    write_families(scan, out);
    if (listed->len > 0)
        write_tensors(scan, listed, out);
}
