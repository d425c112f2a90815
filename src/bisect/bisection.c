#include "bisect/bisection.h"

#include <math.h>

const char *const ra_step_kind_words[] = {[RA_STEP_ENDS] = "ends",
                                          [RA_STEP_SEARCH] = "search",
                                          [RA_STEP_CONFIRM] = "confirm",
                                          [RA_STEP_BRANCH] = "branch",
                                          [RA_STEP_EARLIER] = "earlier"};

const char *const ra_step_outcome_words[] = {[RA_STEP_GOOD] = "good",
                                             [RA_STEP_BAD] = "bad",
                                             [RA_STEP_UNDECIDED] = "undecided",
                                             [RA_STEP_NOT_BUILT] = "not_built",
                                             [RA_STEP_NOT_MEASURED] = "not_measured"};

static void free_step(void *data)
{
    RaStep *step = data;
    g_free(step->base);
    g_free(step->head);
    g_free(step->evidence);
    g_free(step->error);
    g_free(step);
}

RaBisection *ra_bisection_new(void)
{
    RaBisection *bisection = g_new(RaBisection, 1);
    *bisection =
        (RaBisection){.steps = g_ptr_array_new_with_free_func(free_step),
                      .subjects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      .candidates = g_ptr_array_new_with_free_func(g_free),
                      .later = g_ptr_array_new()};
    return bisection;
}

void ra_bisection_free(RaBisection *bisection)
{
    g_ptr_array_unref(bisection->steps);
    g_hash_table_unref(bisection->subjects);
    g_ptr_array_unref(bisection->candidates);
    g_ptr_array_unref(bisection->later);
    g_free(bisection);
}

RaStep *ra_bisection_add_step(RaBisection *bisection, RaStepKind kind, const char *base,
                              const char *head)
{
    RaStep *step = g_new(RaStep, 1);
    *step = (RaStep){.kind = kind,
                     .number = bisection->steps->len + 1,
                     .base = g_strdup(base),
                     .head = g_strdup(head),
                     .threshold = NAN,
                     .outcome = RA_STEP_NOT_MEASURED,
                     .change = NAN,
                     .interval = {NAN, NAN}};
    g_ptr_array_add(bisection->steps, step);
    return step;
}

void ra_step_set_verdict(RaStep *step, const RaVerdict *verdict, const char *name)
{
    static const RaStepOutcome outcomes[] = {
        [RA_INCOMPARABLE] = RA_STEP_NOT_MEASURED,
        [RA_DIVERGED] = RA_STEP_BAD,
        [RA_SHIFTED] = RA_STEP_BAD,
        [RA_INCOMPLETE] = RA_STEP_NOT_MEASURED,
        [RA_CAPABILITY_GAP] = RA_STEP_UNDECIDED,
        [RA_PASS] = RA_STEP_GOOD,
    };
    step->outcome = outcomes[verdict->decision];
    step->rounds = verdict->runs[0]->round_count;
    for (guint i = 0; name && i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        if (g_str_equal(quantity->name, name) && quantity->samples.count == 2) {
            step->change = quantity->test.estimate;
            step->interval = quantity->test.interval;
        }
    }
}

RaDecision ra_bisection_decision(const RaBisection *bisection)
{
    return ra_is_change(bisection->ends->decision) && !bisection->confirmation
               ? RA_CAPABILITY_GAP
               : bisection->ends->decision;
}

GPtrArray *ra_bisection_also_worse(const RaBisection *bisection)
{
    GPtrArray *quantities = ra_verdict_select(bisection->ends, ra_is_regression);
    g_ptr_array_remove(quantities, (void *)bisection->followed);
    return quantities;
}
