#include "judge/explain.h"

#include "base/number.h"
#include "judge/phrase.h"

#include <math.h>

static const struct {
    const char *code;
    const char *remedy;
} remedies[] = {
    {"policy_edited", "Restore the frozen policy, or freeze the edited one and run again."},
    {"policy_mismatch", "Give the policy under which the runs were launched."},
    {"context_mismatch", "Rerun with the same values or, if the difference is intended, list those "
                         "fields under context.may_differ in the policy."},
    {"different_hardware",
     "Measure base and head on one machine, or have the policy ignore the noisy quantities."},
    {"uneven_rounds", "Give both sides every round, or leave out --interleaved."},
    {"inconsistent_record", "One of the two figures is wrong, so mend whatever wrote the record."},
    {"context_missing", "Record that field in every run, or correct its name in the policy."},
    {"no_shared_quantity", "Check that these are results of one experiment: reproaudit import "
                           "shows the names in each."},
    {"different_items", "Rerun on the same set of items."},
    {"different_units", "Record both in the same unit."},
    {"ambiguous_name", "Rename one of them."},
    {"out_of_bounds",
     "A hard bound holds whatever the tolerance, so find out why the value crossed it."},
    {"recorded_failure", "Missing evidence never passes: mend the cause and run it again."},
    {"rule_matches_nothing",
     "Correct the name, measure the quantity, or mark the rule \"optional\"."},
};

bool ra_explain_by_finding(RaVerdict *verdict)
{
    const RaFinding *findings = (const RaFinding *)(void *)verdict->findings->data;
    guint count = 0;
    while (count < verdict->findings->len && findings[count].effect == verdict->decision)
        count++;
    if (count == 0 || verdict->decision == RA_PASS)
        return false;
    verdict->reason =
        count == 1
            ? findings[0].message
            : ra_verdict_printf(verdict, "%s The findings give %s.", findings[0].message,
                                ra_phrase_count(verdict, count - 1, "more reason", "more reasons"));
    verdict->next_step =
        "Missing evidence never passes: measure it again, or have the policy ignore it.";
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++)
        if (g_str_equal(remedies[i].code, findings[0].code))
            verdict->next_step = remedies[i].remedy;
    return true;
}

GPtrArray *ra_explain_deciding_rows(const RaVerdict *verdict)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < verdict->rows->len; i++) {
        RaAlignedQuantity *row = verdict->rows->pdata[i];
        if (row->outcome == verdict->decision && ra_affects_decision(row))
            g_ptr_array_add(rows, row);
    }
    return rows;
}

const char *ra_explain_all(const RaVerdict *verdict, guint count, const char *adjective)
{
    if (count == 1)
        return ra_verdict_printf(verdict, "the one %s quantity is", adjective);
    if (count == 2)
        return ra_verdict_printf(verdict, "both %s quantities are", adjective);
    return ra_verdict_printf(verdict, "all %s %s quantities are", ra_number_count(count).text,
                             adjective);
}

const char *ra_explain_sentence(const RaVerdict *verdict, const char *clause)
{
    return ra_verdict_printf(verdict, "%c%s.", g_ascii_toupper(*clause), clause + 1);
}

const char *ra_explain_rounds(const RaVerdict *verdict, const GPtrArray *rows, double *most)
{
    const RaAlignedQuantity *easiest = NULL;
    const RaAlignedQuantity *hardest = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const RaAlignedQuantity *row = rows->pdata[i];
        if (!isfinite(row->way_out.rounds_needed))
            continue;
        if (!easiest || row->way_out.rounds_needed < easiest->way_out.rounds_needed)
            easiest = row;
        if (!hardest || row->way_out.rounds_needed > hardest->way_out.rounds_needed)
            hardest = row;
    }
    if (!easiest || !hardest)
        return NULL;
    *most = hardest->way_out.rounds_needed;
    const char *fewest =
        ra_phrase_count(verdict, easiest->way_out.rounds_needed, "round", "rounds");
    if (easiest->way_out.rounds_needed == *most)
        return ra_verdict_printf(verdict, "about %s", fewest);
    bool are_siblings = easiest->family == hardest->family;
    return ra_verdict_printf(verdict, "from %s for %s to %s for %s", fewest,
                             are_siblings ? easiest->name : easiest->family,
                             ra_number_count(*most).text,
                             are_siblings ? hardest->name : hardest->family);
}
