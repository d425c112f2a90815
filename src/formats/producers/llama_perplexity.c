/* The output of llama-perplexity, and the load time that llama.cpp's other tools print. The
 * program exits with 0 after most failures and can lose the end of its output, so whatever a log
 * begins to measure, it must finish. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/producers/log.h"
#include "formats/producers/measure.h"

#include <math.h>
#include <string.h>

#define NUMBER " {0,20}" RA_LOG_NUMBER
#define ESTIMATE NUMBER RA_LOG_PLUS_MINUS RA_LOG_NUMBER
#define FIRST_CHUNK "^\\[1\\](?:[0-9]|-?nan)"
#define WHOLE_LINE(label) "^ {0,9}" label ":" NUMBER " {0,9}\n"

static const RaLogFigure perplexity_figures[] = {
    {{"ppl"},
     "Final estimate: PPL(?: over [0-9]+ chunks[^=\n]{0,20}(?:=[0-9]+)?)? =" ESTIMATE,
     {.kind = RA_KIND_PERPLEXITY}},
    {.pattern = NULL},
};

static const RaLogFigure kld_figures[] = {
    {{"kld", "mean"}, "Mean {1,9}KLD:" ESTIMATE, {.kind = RA_KIND_DIVERGENCE}},
    {{"kld", "median"}, WHOLE_LINE("Median +KLD"), {.kind = RA_KIND_DIVERGENCE}},
    {{"kld", "p99"}, WHOLE_LINE("99\\.0% +KLD"), {.kind = RA_KIND_DIVERGENCE}},
    {{"kld", "max"}, WHOLE_LINE("Maximum +KLD"), {.kind = RA_KIND_DIVERGENCE}},
    {{"kld", "same_top_pct"},
     "Same top p:" ESTIMATE " {0,9}%",
     {.kind = RA_KIND_DIVERGENCE, .better = RA_BETTER_HIGHER, .unit = "%"}},
    {{"kld", "delta_p_rms"},
     "RMS [^ \n]{1,8}p {0,9}:" ESTIMATE,
     {.kind = RA_KIND_DIVERGENCE, .unit = "%"}},
    {{"kld", "ppl"}, "Mean PPL\\(Q\\) {0,40}:" ESTIMATE, {.kind = RA_KIND_PERPLEXITY}},
    {{"kld", "ppl_ref"}, "Mean PPL\\(base\\) {0,40}:" ESTIMATE, {.kind = RA_KIND_PERPLEXITY}},
    {.pattern = NULL},
};

static const RaLogFigure winogrande_figures[] = {
    {{"winogrande", "acc"},
     "Final Winogrande score\\([0-9]+ tasks\\):" ESTIMATE,
     {.kind = RA_KIND_SCORE, .unit = "%"}},
    {.pattern = NULL},
};

static const RaLogFigure multiple_choice_figures[] = {
    {{"multiple_choice", "acc_norm"},
     "Final result:" ESTIMATE,
     {.kind = RA_KIND_SCORE, .unit = "%"}},
    {.pattern = NULL},
};

/* Any log may have these. The second is from GNU time -v. */
static const RaLogFigure cost_figures[] = {
    {{"load_time_ms"}, " load time =" NUMBER " ms", {.kind = RA_KIND_LOAD_TIME, .unit = "ms"}},
    {{"peak_rss_kib"},
     "Maximum resident set size \\(kbytes\\):" NUMBER " {0,9}\n",
     {.kind = RA_KIND_MEMORY, .unit = "KiB"}},
    {.pattern = NULL},
};

static const RaLogField fields[] = {
    {"workload.ppl_chunks", "(?:calculating perplexity|PPL) over ([0-9]+) chunks"},
    {"workload.ppl_ctx", "(?:perplexity|PPL) over [0-9]+ chunks(?:,| for) n_ctx=([0-9]+)"},
    {"workload.kld_chunks", "^ {0,9}([0-9]{1,9}) .{1,200}\n{1,3}=+ Perplexity statistics"},
    {"workload.kld_ctx", "kl_divergence: computing over [0-9]+ chunks, n_ctx=([0-9]+)"},
    {"workload.winogrande_tasks", "Final Winogrande score\\(([0-9]+) tasks"},
    {"workload.multiple_choice_tasks", "multiple_choice_score: there are ([0-9]+) tasks"},
    {"workload.multiple_choice_tasks", "multiple_choice_score: selecting ([0-9]+) random"},
    {"model.model_filename", " tensors from (?:.{0,400}[/\\\\])?([^/\\\\\n]{1,255}?) \\(version"},
    {"model.file_type", "(?:file type|model ftype) {1,20}= (?:mostly )?(.{1,80})"},
    {"machine.gpu", "^ {0,9}Device 0: ([^,\n]{1,100})"},
    {"machine.gpu", "using device [^ \n]{1,40} \\((.{1,100}?)\\) [-(]"},
    {"software.build_number", "\\bbuild(?::| =) ([0-9]{1,9}) \\([0-9a-f]+\\)"},
    {"software.build_commit", "\\bbuild(?::| =) [0-9]{1,9} \\(([0-9a-f]+)\\)"},
    {"settings.n_threads", "system_info: n_threads = ([0-9]+)"},
    {"settings.n_batch", " chunks,(?: n_ctx=[0-9]+,)? batch_size=([0-9]+)"},
    {"settings.n_ubatch", ": n_ubatch {1,20}= ([0-9]+)"},
    {"settings.flash_attn", ": flash_attn {1,20}= ([a-z0-9]+)"},
    {"settings.n_gpu_layers", "offloaded ([0-9]+)/[0-9]+ layers"},
    {"settings.type_k", ", K \\(([^)\n]{1,20})\\):"},
    {"settings.type_v", ", V \\(([^)\n]{1,20})\\):"},
    {0},
};

static const char error_line[] =
    "((?:(?:perplexity|perplexity_v2|kl_divergence|(?:hellaswag|winogrande|choice)_score) ?: "
    "(?:failed|you need|inconsistent|"
    "number of lines|no tasks|[^ \n]{1,255} has been computed with|llama_decode\\(\\) failed)|"
    "error loading model|(?:failed|unable) to load model|error while handling argument|"
    "Unexpected negative standard deviation|GGML_ASSERT|CUDA error|Segmentation fault|"
    "Exit status: [1-9]|Command terminated by signal).{0,200})";

typedef struct {
    const char *name;
    const char *sign;           /* shows that the log is of this measurement */
    const char *start;          /* printed once for each launch */
    const char *end;            /* likewise */
    const RaLogFigure *figures; /* NULL for HellaSwag, whose result is a table */
    const char *lacking;        /* for the message when it has no result */
} Measurement;

static const Measurement measurements[] = {
    {
        .name = "ppl",
        .sign = "perplexity(?:_v2)?: (?:tokeni|calculating)|Final estimate: PPL|" FIRST_CHUNK,
        .start = "perplexity: tokenizing",
        .end = "Final estimate: PPL",
        .figures = perplexity_figures,
        .lacking = "\"Final estimate\" line, which goes to stderr",
    },
    {
        .name = "kld",
        .sign = "kl_divergence ?:|ln\\(PPL\\(Q\\)/PPL\\(base\\)\\)|Mean {1,9}KLD:",
        .start = "^ {0,9}1 " ESTIMATE,
        .end = "Mean {1,9}KLD:",
        .figures = kld_figures,
        .lacking = "whole summary of statistics, which goes to stdout",
    },
    {
        .name = "hellaswag",
        .sign = "hellaswag_score ?:|^task\tacc_norm\t95%",
        .start = "hellaswag_score : loaded",
        .end = "^task\\s+acc_norm",
        .lacking = "whole table of tasks, which goes to stdout",
    },
    {
        .name = "winogrande",
        .sign = "winogrande_score ?:|Final Winogrande",
        .start = "winogrande_score : loaded",
        .end = "Final Winogrande",
        .figures = winogrande_figures,
        .lacking = "final score, which goes to stderr",
    },
    {
        .name = "multiple_choice",
        .sign = "multiple_choice_score ?:",
        .start = "multiple_choice_score: there are",
        .end = "Final result:",
        .figures = multiple_choice_figures,
        .lacking = "\"Final result\" line, which goes to stderr",
    },
};

static bool read_figures(const char *text, const RaLogFigure *figures, RaRun *run)
{
    bool has_all = true;
    for (const RaLogFigure *figure = figures; figure->pattern; figure++)
        has_all &= ra_log_read_figure(text, figure, run);
    return has_all;
}

/* Each line has the accuracy so far, from which the outcome of its task follows. Returns where the
 * last line ends, or NULL if the lines do not add up. */
static const char *read_outcomes(const char *text, GArray *outcomes)
{
    g_autoptr(GMatchInfo) line =
        ra_log_match(text, "^([0-9]{1,9})[\t ]{1,9}([0-9]{1,3}\\.[0-9]{8})\\b.{0,60}");
    int end = 0;
    double passed = 0;
    for (; g_match_info_matches(line); g_match_info_next(line, NULL)) {
        double task = ra_log_group_number(line, 1);
        double outcome = round(ra_log_group_number(line, 2) * task / 100) - passed;
        if (task != outcomes->len + 1 || (outcome != 0 && outcome != 1))
            return NULL;
        g_array_append_val(outcomes, outcome);
        passed += outcome;
        g_match_info_fetch_pos(line, 0, NULL, &end);
    }
    return outcomes->len > 0 ? text + end : NULL;
}

/* The table has no last line of its own. Stderr says how long it will be; on stdout alone, two
 * empty lines follow a whole table and at most one follows a broken one. */
static bool read_hellaswag(const char *text, RaRun *run, RaCells *context)
{
    g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(double));
    const char *rest = read_outcomes(text, outcomes);
    g_autofree char *planned = ra_log_find(text, "hellaswag_score : selecting ([0-9]+) ");
    RaNumberText done = ra_number_exact(outcomes->len);
    if (!rest || !(planned ? g_str_equal(planned, done.text) : g_str_has_prefix(rest, "\n\n\n")))
        return false;

    const RaMeaning meaning = {.kind = RA_KIND_SCORE, .unit = "%"};
    RaQuantity *score = ra_measure(run, NULL, RA_PATH("hellaswag", "acc_norm"), meaning, NULL);
    if (!score)
        return false;
    score->passed = 0;
    score->total = outcomes->len;
    for (guint i = 0; i < outcomes->len; i++) {
        RaItem item = {ra_run_keep(run, ra_number_exact(i + 1).text),
                       g_array_index(outcomes, double, i)};
        ra_quantity_add_item(score, item);
        score->passed += item.outcome;
    }
    ra_quantity_set_value(score, 100 * score->passed / score->total);
    ra_cells_set_text(context, "workload.", "hellaswag_tasks", done.text);
    return true;
}

static bool holds_several_launches(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(measurements); i++)
        if (ra_log_count(text, measurements[i].start) > 1 ||
            ra_log_count(text, measurements[i].end) > 1)
            return true;
    return ra_log_count(text, cost_figures[0].pattern) > 1;
}

static bool read_log(RaSource *source, RaRun *run, GError **error)
{
    const char *text = ra_source_text(source);
    if (holds_several_launches(text))
        return ra_fail(error, "holds the output of several llama.cpp launches, which may have had "
                              "different settings. Save each in a file of its own");
    g_autoptr(RaCells) context = ra_cells_new(run);
    ra_log_read_fields(text, fields, context);
    g_autofree char *complaint = ra_log_find(text, error_line);
    if (complaint)
        ra_measure_failed(run, NULL, "the log reports \"%s\"", complaint);

    for (size_t i = 0; i < G_N_ELEMENTS(measurements); i++) {
        const Measurement *measurement = &measurements[i];
        if (ra_log_count(text, measurement->sign) == 0)
            continue;
        bool is_whole = measurement->figures ? read_figures(text, measurement->figures, run)
                                             : read_hellaswag(text, run, context);
        if (!is_whole && !complaint)
            ra_measure_failed(run, measurement->name,
                              "the log has no %s. Either the output ended early, or only one of "
                              "stdout and stderr was saved",
                              measurement->lacking);
    }
    read_figures(text, cost_figures, run);
    ra_cells_to_context(context);
    return run->quantities->len > 0 || run->failures->len > 0 ||
           ra_fail(error, "a llama.cpp log with no result in it. Did the output end early? Newer "
                          "builds print the load time only with -lv 4");
}

static bool recognises(const RaSource *source)
{
    static const char *const signs[] = {
        "system_info: n_threads",
        "error loading model",
        "error while handling argument",
        "perplexity: calculating",
        "Final estimate: PPL",
        "ln(PPL(Q)/PPL(base))",
        "Mean    KLD:",
        "hellaswag_score :",
        "acc_norm\t95% confidence",
        "Final Winogrande score",
        "        load time = ",
    };
    const char *text = ra_log_text(source);
    /* llama-server's log starts like the others, but is never meant to hold a result. */
    if (!text || strstr(text, "HTTP server") || strstr(text, "srv  "))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    return ra_log_count(text, FIRST_CHUNK) > 0;
}

const RaFormat ra_format_llama_perplexity = {"llama-perplexity log", recognises, read_log};
