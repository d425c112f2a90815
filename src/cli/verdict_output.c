#include "cli/verdict_output.h"

#include "base/text.h"
#include "report/pages/verdict/page.h"
#include "report/text/explain.h"
#include "report/verdict_data.h"

static RaBlock *build_page(const void *verdict, RaMedium medium)
{
    return ra_verdict_page(verdict, medium);
}

static void write_json(const void *verdict, GString *out)
{
    ra_verdict_write_json(verdict, out);
}

static void write_csv(const void *verdict, GString *out)
{
    ra_verdict_write_csv(verdict, out);
}

static void write_junit(const void *verdict, GString *out)
{
    ra_verdict_write_junit(verdict, out);
}

static void write_summary(const void *result, GString *out)
{
    const RaVerdict *verdict = result;
    g_auto(RaExplanation) explanation = ra_explain(verdict);
    g_string_append_printf(out, "%s: ", ra_decision_word(verdict->mode, verdict->decision));
    ra_text_append_visible(out, explanation.reason->str);
    g_string_append_c(out, '\n');
}

const RaReportType ra_verdict_report = {
    .page = build_page,
    .json = write_json,
    .csv = write_csv,
    .junit = write_junit,
    .summary = write_summary,
};

void ra_verdict_output_clear(RaVerdictOutput *output)
{
    ra_outputs_clear(&output->outputs);
    g_strfreev(output->allowed);
}

static bool check_allowed(char **allowed, RaMode mode, GError **error)
{
    const char *decisions[RA_PASS + 2] = {0};
    for (guint decision = 0, count = 0; decision <= RA_PASS; decision++)
        if (ra_text_find(decisions, ra_decision_word(mode, decision)) < 0)
            decisions[count++] = ra_decision_word(mode, decision);
    g_autofree char *choices = ra_text_choices(decisions);
    for (char **word = allowed; word && *word; word++)
        if (ra_text_find(decisions, *word) < 0)
            return ra_fail(error, "--allow: expected %s, found \"%s\"", choices, *word);
    return true;
}

bool ra_decision_output_check(RaVerdictOutput *output, const RaReportType *type, RaMode mode,
                              GError **error)
{
    output->outputs.type = type;
    return ra_outputs_check(&output->outputs, error) && check_allowed(output->allowed, mode, error);
}

bool ra_verdict_output_check(RaVerdictOutput *output, RaMode mode, GError **error)
{
    return ra_decision_output_check(output, &ra_verdict_report, mode, error);
}

RaExit ra_decision_exit_code(const RaVerdictOutput *output, RaMode mode, RaDecision decision)
{
    static const RaExit codes[] = {
        [RA_INCOMPARABLE] = RA_EXIT_UNDECIDED, [RA_DIVERGED] = RA_EXIT_CHANGED,
        [RA_SHIFTED] = RA_EXIT_CHANGED,        [RA_INCOMPLETE] = RA_EXIT_UNDECIDED,
        [RA_CAPABILITY_GAP] = RA_EXIT_GAP,     [RA_PASS] = RA_EXIT_OK,
    };
    bool is_allowed = output->allowed && g_strv_contains((const char *const *)output->allowed,
                                                         ra_decision_word(mode, decision));
    return is_allowed ? RA_EXIT_OK : codes[decision];
}

RaExit ra_verdict_output_write(const RaVerdictOutput *output, const RaVerdict *verdict,
                               GError **error)
{
    return ra_outputs_write(&output->outputs, verdict, error)
               ? ra_decision_exit_code(output, verdict->mode, verdict->decision)
               : RA_EXIT_ERROR;
}
