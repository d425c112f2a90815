/* Reads the result files of the Berkeley Function Calling Leaderboard (BFCL), which have a line for
 * each answer. The scores are in other files. */
#include "base/json/print.h"
#include "formats/answers/reply.h"
#include "formats/fields.h"
#include "formats/format.h"
#include "readers/common/log.h"
#include "readers/common/measure.h"
#include "readers/scores/bfcl.h"
#include "record/editing/add_answers.h"

#include <string.h>

typedef struct {
    RaRun *run;
    const char *category; /* from the file's name, or NULL */
    RaReplyCounts counts;
} Results;

/* An id is its category and a number, such as live_simple_3-2-1. */
static char *category_of(const char *id)
{
    const char *end = strrchr(id, '_');
    return end && g_ascii_isdigit(end[1]) ? g_strndup(id, (gsize)(end - id)) : NULL;
}

/* Calls, and the turns of a dialogue, are lists. */
static char *answer_text(const cJSON *record)
{
    const cJSON *reasoning = ra_json_get(record, "reasoning_content");
    g_autofree char *thought =
        reasoning && !cJSON_IsNull(reasoning) ? ra_json_as_text(reasoning) : NULL;
    g_autofree char *result = ra_json_as_text(ra_json_get(record, "result"));
    return thought && *thought
               ? g_strconcat(RA_THOUGHT_START, thought, RA_THOUGHT_END, result, NULL)
               : g_steal_pointer(&result);
}

static bool read_line(const cJSON *record, void *data, GError **error)
{
    Results *results = data;
    const cJSON *result = ra_json_get(record, "result");
    if (!ra_json_get(record, "id") || !result)
        return ra_fail(error, "expected an answer, with \"id\" and \"result\"");
    const char *id = ra_field_from_json(results->run, "id", ra_json_get(record, "id")).value;
    g_autofree char *category = results->category ? g_strdup(results->category) : category_of(id);
    g_autofree char *text = answer_text(record);
    const RaAnswer fields = {
        .task = category,
        .id = id,
        .prompt_tokens = ra_reply_count(ra_json_get_number(record, "input_token_count")),
        .text = text,
    };
    if (cJSON_IsNull(result) || ra_bfcl_is_request_error(result)) {
        ra_reply_add_failed(results->run, text, &fields, NULL, &results->counts);
        return true;
    }
    results->counts.attempted++;
    ra_run_add_answer(results->run, &fields, NULL);
    return true;
}

static char *category_in_name(const RaSource *source)
{
    return ra_log_find(ra_source_name(source), "^BFCL_v[0-9]+_(.+)_result\\.json");
}

static bool read_results(RaSource *source, RaRun *run, GError **error)
{
    g_autofree char *category = category_in_name(source);
    Results results = {.run = run, .category = category};
    if (!ra_source_each(source, read_line, &results, error))
        return false;
    ra_reply_counts_report(&results.counts, run);
    return true;
}

static bool recognises(const RaSource *source)
{
    const cJSON *first = ra_source_first(source);
    if (!ra_has_members(first, RA_PATH("id", "result")))
        return false;
    g_autofree char *category = category_in_name(source);
    return category ||
           (ra_source_syntax(source) == RA_SYNTAX_JSON_LINES &&
            (ra_has_members(first, RA_PATH("input_token_count", "output_token_count")) ||
             ra_json_get(first, "traceback") ||
             ra_bfcl_is_request_error(ra_json_get(first, "result"))));
}

const RaFormat ra_format_bfcl_results = {RA_BFCL_RESULTS_FORMAT, recognises, read_results};
