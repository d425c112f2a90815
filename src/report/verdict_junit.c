/* Writes a verdict as JUnit XML: a test case for the decision, and one for each quantity. */
#include "report/verdict_data.h"

#include "base/number.h"
#include "base/xml.h"
#include "report/text/explain.h"
#include "report/text/phrase.h"

#include <math.h>

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, RESULT_COUNT } Result;

/* A capability gap is neither a pass nor a failure, so it is reported as a skipped test. */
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

static void add_quantity(Suite *suite, const RaAlignedQuantity *quantity)
{
    const RaVerdict *verdict = suite->verdict;
    g_autoptr(GString) message = g_string_new(ra_decision_word(verdict->mode, quantity->outcome));
    g_string_append(message, ra_affects_decision(quantity) ? ":" : " (advisory):");
    for (guint run = 0; run < verdict->run_count; run++)
        g_string_append_printf(
            message, " %s %s,", verdict->run_labels[run],
            quantity->in_run[run]
                ? ra_number_exact(ra_number_round(quantity->in_run[run]->value, 6)).text
                : "missing");
    if (!isnan(quantity->abs_diff))
        g_string_append_printf(message, " difference %s,", ra_phrase_change_size(quantity).text);
    g_string_append_printf(message, " tolerance %s", ra_phrase_tolerance(&quantity->criteria).text);
    Result result = result_of(quantity->outcome);
    add_case(suite, "quantities", quantity->name,
             result != PASSED && !ra_affects_decision(quantity) ? SKIPPED : result, message->str);
}

void ra_verdict_write_junit(const RaVerdict *verdict, GString *out)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    Suite suite = {.verdict = verdict, .cases = cases};
    g_auto(RaExplanation) explanation = ra_explain(verdict);
    g_autofree char *message =
        g_strdup_printf("%s: %s %s", ra_decision_word(verdict->mode, verdict->decision),
                        explanation.reason->str, explanation.next_step->str);
    add_case(&suite, "verdict", "decision", result_of(verdict->decision), message);
    for (guint i = 0; i < verdict->quantities->len; i++)
        add_quantity(&suite, verdict->quantities->pdata[i]);
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"reproaudit %s\" tests=\"%u\" failures=\"%u\" "
                           "errors=\"%u\" skipped=\"%u\" time=\"0\">\n"
                           "%s  </testsuite>\n</testsuites>\n",
                           ra_mode_words[verdict->mode], verdict->quantities->len + 1,
                           suite.counts[FAILURE], suite.counts[ERROR], suite.counts[SKIPPED],
                           cases->str);
}
