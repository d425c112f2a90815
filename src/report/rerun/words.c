#include "report/rerun/report.h"

#include "report/text/conclusion.h"
#include "report/text/phrase.h"

static bool is_identical(const RaAlignedQuantity *quantity)
{
    return quantity->outcome == RA_PASS && quantity->abs_diff == 0;
}

const char *ra_rerun_outcome_word(const RaAlignedQuantity *quantity)
{
    if (quantity->audit.is_not_compared)
        return "not_compared";
    return is_identical(quantity) ? "identical" : ra_decision_word(RA_AUDIT, quantity->outcome);
}

char *ra_name_in_group(const RaRunGroup *group, const char *name)
{
    return group->name ? g_strconcat(group->name, ": ", name, NULL) : g_strdup(name);
}

static const char *choice_of(const RaComparison *comparison)
{
    return comparison->choice ? comparison->choice->name : "none";
}

RaClaimWords ra_claim_words(const RaReproduction *reproduction, const RaClaim *claim)
{
    const RaStudyResult *published = &reproduction->input.published;
    const RaStudyResult *repeated = &reproduction->input.repeated;

    RaClaimWords words = {.outcome = claim->outcome == RA_PASS      ? "held"
                                     : ra_is_change(claim->outcome) ? "failed"
                                                                    : "undecided"};
    if (claim->kind == RA_CLAIM_GATE) {
        words.claim =
            g_strdup(published->verdict->decision == RA_PASS ? "the head is no worse than the base"
                                                             : "the head is worse than the base");
        words.published = g_strdup(ra_decision_word(RA_GATE, published->verdict->decision));
        words.repeated = g_strdup(ra_decision_word(RA_GATE, repeated->verdict->decision));
    } else if (claim->kind == RA_CLAIM_CHOICE) {
        words.claim = g_strconcat(choice_of(published->comparison), " is the best choice", NULL);
        words.published = g_strdup(choice_of(published->comparison));
        words.repeated = g_strdup(choice_of(repeated->comparison));
    } else {
        RaArmOrder order = claim->published_change > 0 ? RA_ARM_HIGHER : RA_ARM_LOWER;
        words.claim = g_strdup_printf("%s %s %s (%s%s%s)", claim->candidate,
                                      ra_relation_words(claim->quantity->info.kind, order),
                                      claim->reference, claim->run ? claim->run : "",
                                      claim->run ? ": " : "", claim->quantity->short_name);
        words.published = g_strdup(ra_phrase_signed_percent(claim->published_change).text);
        words.repeated = g_strdup(ra_phrase_signed_percent(claim->repeated_change).text);
    }
    return words;
}

void ra_claim_words_clear(RaClaimWords *words)
{
    g_free(words->claim);
    g_free(words->published);
    g_free(words->repeated);
}

typedef struct {
    guint deterministic, identical, deterministic_passing;
    guint noisy, noisy_passing;
    guint not_compared;
    guint answers, changed_answers;
} Tally;

static void count_audit(const RaVerdict *audit, Tally *tally)
{
    for (guint i = 0; i < audit->quantities->len; i++) {
        const RaAlignedQuantity *quantity = audit->quantities->pdata[i];
        bool passes = quantity->outcome == RA_PASS;
        if (quantity->audit.is_not_compared) {
            tally->not_compared++;
        } else if (quantity->class == RA_CLASS_DETERMINISTIC) {
            tally->deterministic++;
            tally->identical += is_identical(quantity);
            tally->deterministic_passing += passes;
        } else {
            tally->noisy++;
            tally->noisy_passing += passes;
        }
    }
    tally->answers += audit->answers ? audit->answers->compared : 0;
    tally->changed_answers += audit->answers ? audit->answers->changed : 0;
}

static void append_counts(const RaReproduction *reproduction, GString *out)
{
    Tally tally = {0};
    guint held = 0;
    for (guint i = 0; i < reproduction->groups->len; i++)
        count_audit(g_array_index(reproduction->groups, RaRunGroup, i).audit, &tally);
    for (guint i = 0; i < reproduction->claims->len; i++)
        held += g_array_index(reproduction->claims, RaClaim, i).outcome == RA_PASS;
    if (tally.deterministic > 0)
        g_string_append_printf(out, " Deterministic results: %u of %u identical", tally.identical,
                               tally.deterministic);
    if (tally.deterministic_passing > tally.identical)
        g_string_append_printf(out, ", and %u more within tolerance",
                               tally.deterministic_passing - tally.identical);
    if (tally.deterministic > 0)
        g_string_append_c(out, '.');
    if (tally.answers > 0)
        g_string_append_printf(out, " Generated answers: %u of %u identical.",
                               tally.answers - tally.changed_answers, tally.answers);
    if (reproduction->claims->len > 0)
        g_string_append_printf(out, " Conclusions: %u of %u held.", held,
                               reproduction->claims->len);
    if (tally.noisy > 0)
        g_string_append_printf(out, " Noisy results: %u of %u within tolerance.",
                               tally.noisy_passing, tally.noisy);
    if (tally.not_compared > 0)
        g_string_append_printf(out, " This is other hardware, so %s not compared.",
                               ra_phrase_count(tally.not_compared, "speed, time or memory size is",
                                               "speeds, times and memory sizes are")
                                   .text);
}

static bool explain_claim(const RaReproduction *reproduction, RaExplanation *out)
{
    for (guint i = 0; i < reproduction->claims->len; i++) {
        const RaClaim *claim = &g_array_index(reproduction->claims, RaClaim, i);
        bool is_gap = claim->outcome == RA_CAPABILITY_GAP;
        if (claim->outcome != reproduction->decision || (!is_gap && !ra_is_change(claim->outcome)))
            continue;
        g_auto(RaClaimWords) words = ra_claim_words(reproduction, claim);
        g_string_printf(out->reason, "%s that %s: published %s, now %s.",
                        is_gap ? "The rerun cannot confirm"
                               : "The rerun contradicts the conclusion",
                        words.claim, words.published, words.repeated);
        g_string_assign(out->next_step, is_gap
                                            ? "Rerun with more --rounds, or on a quieter machine."
                                            : "Look at what differs between the two set-ups. The "
                                              "conclusion may hold only on the publisher's.");
        return true;
    }
    return false;
}

/* An audit that has the decision. Otherwise the rerun's own gate had it, for a claim. */
static const RaVerdict *deciding_verdict(const RaReproduction *reproduction)
{
    const RaVerdict *audit = NULL;
    for (guint i = 0; i < reproduction->groups->len; i++) {
        audit = g_array_index(reproduction->groups, RaRunGroup, i).audit;
        if (audit->decision == reproduction->decision)
            return audit;
    }
    return reproduction->input.repeated.verdict ? reproduction->input.repeated.verdict : audit;
}

static bool is_only_drift(const RaVerdict *verdict)
{
    bool has_gap = false;
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        bool is_gap = quantity->outcome == RA_CAPABILITY_GAP && ra_affects_decision(quantity);
        if (is_gap && quantity->info.kind == RA_KIND_SCORE)
            return false;
        has_gap |= is_gap;
    }
    return has_gap && verdict->decision == RA_CAPABILITY_GAP && !verdict->has_changed_answers;
}

/* An audit's own advice is to interleave the runs, which a published run rules out. */
static void explain_results(const RaReproduction *reproduction, RaExplanation *out)
{
    const RaVerdict *verdict = deciding_verdict(reproduction);
    g_auto(RaExplanation) cause = ra_explain(verdict);
    bool is_drift = is_only_drift(verdict);
    g_string_assign(out->reason,
                    is_drift ? "Some noisy results are out of tolerance, which noise could explain."
                             : cause.reason->str);
    if (is_drift)
        g_string_assign(
            out->next_step,
            "Speeds drift between studies, even on one kind of machine, and more rounds do not "
            "remove that. Go by the deterministic results and the conclusions.");
    else if (ra_is_change(reproduction->decision))
        g_string_assign(
            out->next_step,
            "Look at what differs between the two set-ups, starting with the software.");
    else
        g_string_assign(out->next_step, cause.next_step->str);
}

RaExplanation ra_explain_rerun(const RaReproduction *reproduction)
{
    RaExplanation out = {g_string_new(NULL), g_string_new(NULL)};
    if (reproduction->decision == RA_PASS) {
        g_string_assign(out.reason, "The rerun agrees with the published study.");
        g_string_assign(out.next_step,
                        "To publish your rerun, run the same command with --resume and --bundle.");
    } else if (reproduction->has_nothing_to_judge) {
        g_string_assign(out.reason,
                        "The study has no deterministic result and no clear conclusion to check.");
        g_string_assign(out.next_step, "Rerun it on the publisher's kind of machine.");
    } else if (!explain_claim(reproduction, &out)) {
        explain_results(reproduction, &out);
    }
    append_counts(reproduction, out.reason);
    return out;
}

bool ra_rerun_shows_finding(const RaFinding *finding)
{
    return finding->severity > RA_SEVERITY_NOTE;
}
