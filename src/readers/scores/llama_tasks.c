#include "readers/scores/llama_tasks.h"

#include "base/number.h"
#include "readers/common/log.h"
#include "readers/common/measure.h"

#include <math.h>

#define TASK "[0-9]{1,9}"
#define ESTIMATE " {0,9}" RA_LOG_NUMBER RA_LOG_PLUS_MINUS RA_LOG_NUMBER

typedef struct {
    const char *name;
    const char *metric;
    const char *line;       /* captures the task's number and the accuracy so far */
    const char *planned[3]; /* stderr patterns that capture the task count, most reliable first */
    const char *summary;    /* stderr pattern that captures the score and standard error, or NULL */
} Benchmark;

static const Benchmark benchmarks[] = {
    {
        .name = "hellaswag",
        .metric = "acc_norm",
        .line = RA_ACC_NORM_LINE(TASK),
        .planned = {"hellaswag_score : selecting (" TASK ") "},
    },
    {
        .name = "winogrande",
        .metric = "acc",
        .line = RA_WINOGRANDE_LINE(TASK),
        .planned = {"Final Winogrande score\\((" TASK ") tasks",
                    "winogrande_score : selecting (" TASK ") ",
                    "winogrande_score : loaded (" TASK ") "},
        /* llama-perplexity prints this line only for 100 or more tasks. */
        .summary = "Final Winogrande score\\([0-9]+ tasks\\):" ESTIMATE,
    },
    {
        .name = "multiple_choice",
        .metric = "acc_norm",
        .line = RA_ACC_NORM_LINE(TASK),
        .planned = {"multiple_choice_score: selecting (" TASK ") ",
                    "multiple_choice_score: there are (" TASK ") "},
        .summary = "Final result:" ESTIMATE,
    },
};

/* Returns the number of tasks that the launch was to run, or NaN if the log does not state it. */
static double planned_tasks(const char *text, const Benchmark *benchmark)
{
    double count = NAN;
    for (size_t i = 0;
         i < G_N_ELEMENTS(benchmark->planned) && benchmark->planned[i] && isnan(count); i++) {
        g_autoptr(GMatchInfo) match = ra_log_match(text, benchmark->planned[i]);
        count = ra_log_capture_number(match, 1);
    }
    return count;
}

/* Derives each task's outcome from the change in the running accuracy. Returns the end of the last
 * line, or NULL if there are no lines or they are inconsistent. */
static const char *read_outcomes(const char *text, const Benchmark *benchmark, GArray *outcomes)
{
    g_autoptr(GMatchInfo) line = ra_log_match(text, benchmark->line);
    int end = 0;
    double passed = 0;
    for (; g_match_info_matches(line); g_match_info_next(line, NULL)) {
        double task = ra_log_capture_number(line, 1);
        double outcome = round(ra_log_capture_number(line, 2) * task / 100) - passed;
        if (task != outcomes->len + 1 || (outcome != 0 && outcome != 1))
            return NULL;
        g_array_append_val(outcomes, outcome);
        passed += outcome;
        g_match_info_fetch_pos(line, 0, NULL, &end);
    }
    return outcomes->len > 0 ? text + end : NULL;
}

static void add_outcomes(RaRun *run, RaQuantity *score, const GArray *outcomes)
{
    score->passed = 0;
    score->total = outcomes->len;
    for (guint i = 0; i < outcomes->len; i++) {
        RaItem item = {.id = ra_run_intern(run, ra_number_exact(i + 1).text),
                       .outcome = g_array_index(outcomes, double, i)};
        ra_quantity_add_item(score, item);
        score->passed += item.outcome;
    }
}

/* The table has no closing line, so its completeness is checked against the task count on stderr.
 * If only stdout was saved: two empty lines follow a complete table, and at most one follows a
 * truncated table. */
static bool read_score(const char *text, const Benchmark *benchmark, RaRun *run,
                       RaFieldMap *context)
{
    g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(double));
    const char *rest = read_outcomes(text, benchmark, outcomes);
    double planned = planned_tasks(text, benchmark);
    bool has_table =
        rest && (isnan(planned) ? g_str_has_prefix(rest, "\n\n\n") : planned == outcomes->len);
    const RaLogValue summary = {{benchmark->name, benchmark->metric},
                                benchmark->summary,
                                {.kind = RA_KIND_SCORE, .unit = "%"}};
    bool has_summary = summary.pattern && ra_log_read_value(text, &summary, run);
    RaQuantity *score = has_table || has_summary
                            ? ra_measure_quantity(run, NULL, summary.path, summary.info, NULL)
                            : NULL;
    if (!score)
        return false;
    if (has_table) {
        add_outcomes(run, score, outcomes);
    } else if (planned > 0 && score->value >= 0 && score->value <= 100) {
        score->passed = round(score->value * planned / 100);
        score->total = planned;
    } else {
        return true;
    }
    /* Compute the score from the counts, so that stdout and stderr give identical values. */
    ra_quantity_set_value(score, 100 * score->passed / score->total);
    g_autofree char *key = g_strconcat(benchmark->name, "_tasks", NULL);
    ra_field_map_set_text(context, "workload.", key, ra_number_exact(score->total).text);
    return true;
}

bool ra_llama_tasks_read(const char *text, const char *benchmark, RaRun *run, RaFieldMap *context)
{
    /* With NaN log-probabilities, Winogrande always picks the second choice and scores about 50%,
     * which would look like a valid result. */
    if (ra_log_count(text, "^" TASK "[\t ].{0,40}nan .{0,40}[12] +[12] *$") > 0)
        ra_measure_add_failure(run, benchmark, "the model's log-probabilities are not numbers");
    for (size_t i = 0; i < G_N_ELEMENTS(benchmarks); i++)
        if (g_str_equal(benchmarks[i].name, benchmark))
            return read_score(text, &benchmarks[i], run, context);
    return false;
}
