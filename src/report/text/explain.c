#include "report/text/explain.h"

#include "base/number.h"
#include "finding/message.h"
#include "report/text/phrase.h"

void ra_explanation_clear(RaExplanation *explanation)
{
    g_string_free(explanation->reason, TRUE);
    g_string_free(explanation->next_step, TRUE);
}

guint ra_count_deciding_findings(const RaVerdict *verdict)
{
    guint count = 0;
    while (verdict->decision != RA_PASS && count < verdict->findings->len &&
           ra_finding_effect(verdict->findings->pdata[count]) == verdict->decision)
        count++;
    return count;
}

static void explain_by_findings(const RaVerdict *verdict, guint count, RaExplanation *out)
{
    g_autofree char *message = ra_finding_message(verdict->findings->pdata[0]);
    g_autofree char *advice = ra_finding_advice(verdict->findings->pdata[0]);
    g_string_append(out->reason, message);
    if (count > 1)
        g_string_append_printf(out->reason, " The findings give %s.",
                               ra_phrase_count(count - 1, "more reason", "more reasons").text);
    g_string_append(out->next_step, advice ? advice : "Read the findings.");
}

static void explain_by_quantities(const RaVerdict *verdict, RaExplanation *out)
{
    g_autoptr(GPtrArray) deciding = g_ptr_array_new();
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        if (quantity->outcome == verdict->decision && ra_affects_decision(quantity))
            g_ptr_array_add(deciding, quantity);
    }
    if (verdict->history)
        ra_explain_history_gate(verdict, deciding, out);
    else
        (verdict->mode == RA_GATE ? ra_explain_gate : ra_explain_audit)(verdict, deciding, out);
}

/* For a pass. */
static void describe_answers(const RaAnswerComparison *answers, GString *reason)
{
    RaPhrase count = ra_phrase_count(answers->compared, "answer", "answers");
    g_string_append(reason, reason->len > 0 ? " " : "");
    if (answers->changed == 0)
        g_string_append_printf(reason, "The text of %s%s is identical.",
                               answers->compared > 1 ? "all " : "", count.text);
    else
        g_string_append_printf(
            reason, "%s of %s changed%s.", ra_number_count(answers->changed).text, count.text,
            answers->cause == RA_ANSWERS_NEAR_TIES ? ", each at a near tie" : "");
}

static void explain_passing_answers(const RaVerdict *verdict, RaExplanation *out)
{
    describe_answers(verdict->answers, out->reason);
    if (verdict->quantities->len > 0 &&
        !(verdict->has_changed_answers && verdict->mode == RA_AUDIT))
        return;
    g_string_assign(out->next_step,
                    verdict->mode == RA_GATE ? "Nothing here blocks the change."
                    : verdict->answers->changed > 0
                        ? "Do not call the runs identical: the same prompt can get another answer."
                        : "The answers can be reported as reproduced.");
}

static void add_likely_cause_of_noise(const RaVerdict *verdict, GString *reason)
{
    static const RaFindingCode causes[] = {RA_FINDING_GPU_SHARED, RA_FINDING_GPU_THROTTLED,
                                           RA_FINDING_GPU_CLOCK_VARIED};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        const RaFinding *cause = ra_verdict_finding(verdict, causes[i]);
        if (!cause)
            continue;
        g_autofree char *message = ra_finding_message(cause);
        g_string_append_printf(reason, " A likely cause of the noise: %c%s",
                               g_ascii_tolower(*message), message + 1);
        return;
    }
}

RaExplanation ra_explain(const RaVerdict *verdict)
{
    RaExplanation explanation = {g_string_new(NULL), g_string_new(NULL)};
    guint deciding_findings = ra_count_deciding_findings(verdict);
    if (deciding_findings > 0)
        explain_by_findings(verdict, deciding_findings, &explanation);
    else if (verdict->quantities->len > 0)
        explain_by_quantities(verdict, &explanation);
    if (verdict->decision == RA_PASS && verdict->answers && verdict->answers->compared > 0)
        explain_passing_answers(verdict, &explanation);
    if (verdict->decision == RA_CAPABILITY_GAP)
        add_likely_cause_of_noise(verdict, explanation.reason);
    /* This matters more than any other advice for a pass. All rows with this JSON code match. */
    if (verdict->decision == RA_PASS && ra_verdict_finding(verdict, RA_FINDING_CATEGORIES_DISAGREE))
        g_string_assign(explanation.next_step,
                        "A record contradicts itself, so read the findings before you rely on it.");
    return explanation;
}
