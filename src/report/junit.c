/* JUnit XML: a test case for the decision, and one for each quantity. */
#include "report/report.h"

#include "base/number.h"
#include "base/xml.h"
#include "judge/phrase.h"

#include <math.h>

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, RESULT_COUNT } Result;

/* A gap is neither a pass nor a failure, which is what CI systems show for a skipped test. */
static Result result_of(RaDecision decision)
{
    static const Result results[] = {
        [RA_INCOMPARABLE] = ERROR, [RA_DIVERGED] = FAILURE,       [RA_SHIFTED] = FAILURE,
        [RA_INCOMPLETE] = ERROR,   [RA_CAPABILITY_GAP] = SKIPPED, [RA_PASS] = PASSED,
    };
    return results[decision];
}

static char *escaped(const char *text)
{
    GString *out = g_string_new(NULL);
    ra_xml_text(out, text);
    return g_string_free(out, FALSE);
}

typedef struct {
    const RaVerdict *verdict;
    GString *cases;
    guint counts[RESULT_COUNT];
} Suite;

static void add_case(Suite *suite, const char *group, const char *name, Result result,
                     const char *message)
{
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    g_autofree char *safe_name = escaped(name);
    g_autofree char *safe_message = escaped(message);
    suite->counts[result]++;
    g_string_append_printf(suite->cases,
                           "    <testcase classname=\"reproaudit.%s.%s\" name=\"%s\" time=\"0\">",
                           ra_mode_words[suite->verdict->mode], group, safe_name);
    if (result == PASSED)
        g_string_append_printf(suite->cases, "<system-out>%s</system-out>", safe_message);
    else
        g_string_append_printf(suite->cases, "<%s message=\"%s\">%s</%s>", elements[result],
                               safe_message, safe_message, elements[result]);
    g_string_append(suite->cases, "</testcase>\n");
}

static void add_row(Suite *suite, const RaAlignedQuantity *row)
{
    const RaVerdict *verdict = suite->verdict;
    g_autoptr(GString) message = g_string_new(ra_decision_word(verdict->mode, row->outcome));
    g_string_append(message, ra_affects_decision(row) ? ":" : " (advisory):");
    for (guint run = 0; run < verdict->run_count; run++)
        g_string_append_printf(
            message, " %s %s,", ra_verdict_run_label(verdict, run),
            row->in_run[run] ? ra_number_exact(ra_number_round(row->in_run[run]->value, 6)).text
                             : "missing");
    if (!isnan(row->abs_diff))
        g_string_append_printf(message, " difference %s,", ra_phrase_difference(verdict, row));
    g_string_append_printf(message, " tolerance %s", ra_phrase_tolerance(verdict, &row->criteria));
    Result result = result_of(row->outcome);
    add_case(suite, "quantities", row->name,
             result != PASSED && !ra_affects_decision(row) ? SKIPPED : result, message->str);
}

void ra_render_junit(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {.verdict = verdict, .cases = cases};
    add_case(&suite, "verdict", "decision", result_of(verdict->decision),
             ra_verdict_printf(verdict, "%s: %s %s",
                               ra_decision_word(verdict->mode, verdict->decision), verdict->reason,
                               verdict->next_step));
    for (guint i = 0; i < verdict->rows->len; i++)
        add_row(&suite, verdict->rows->pdata[i]);
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"reproaudit %s\" tests=\"%u\" failures=\"%u\" "
                           "errors=\"%u\" skipped=\"%u\" time=\"0\">\n"
                           "%s  </testsuite>\n</testsuites>\n",
                           ra_mode_words[verdict->mode], verdict->rows->len + 1,
                           suite.counts[FAILURE], suite.counts[ERROR], suite.counts[SKIPPED],
                           cases->str);
}
