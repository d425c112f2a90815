/* schemas/bisection.schema.json describes the result. */
#include "report/bisect/report.h"

#include "base/json/print.h"

#include <math.h>

static cJSON *step_to_json(const RaBisection *bisection, const RaStep *step)
{
    cJSON *node = cJSON_CreateObject();
    cJSON_AddStringToObject(node, "kind", ra_step_kind_words[step->kind]);
    cJSON_AddStringToObject(node, "commit", step->head);
    cJSON_AddStringToObject(node, "subject", g_hash_table_lookup(bisection->subjects, step->head));
    cJSON_AddStringToObject(node, "against", step->base);
    cJSON_AddStringToObject(node, "outcome", ra_step_outcome_words[step->outcome]);
    ra_json_add_number(node, "rel_change", step->change);
    if (isfinite(step->interval.low) && isfinite(step->interval.high))
        cJSON_AddItemToObject(
            node, "interval",
            cJSON_CreateDoubleArray((double[]){step->interval.low, step->interval.high}, 2));
    ra_json_add_number(node, "threshold", step->threshold);
    cJSON_AddNumberToObject(node, "rounds", step->rounds);
    ra_json_add_string(node, "evidence", step->evidence);
    ra_json_add_string(node, "error", step->error);
    return node;
}

void ra_bisection_write_json(const RaBisection *bisection, GString *out)
{
    const RaStep *ends = bisection->steps->pdata[0];
    const RaStep *found = bisection->confirmation;
    g_auto(RaExplanation) explanation = ra_explain_bisection(bisection);
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema", RA_BISECTION_SCHEMA);
    cJSON_AddStringToObject(document, "decision",
                            ra_decision_word(RA_GATE, ra_bisection_decision(bisection)));
    cJSON_AddStringToObject(document, "reason", explanation.reason->str);
    cJSON_AddStringToObject(document, "next_step", explanation.next_step->str);
    cJSON_AddStringToObject(document, "good", ends->base);
    cJSON_AddStringToObject(document, "bad", ends->head);
    const char *followed = bisection->followed ? bisection->followed->name : RA_OUTPUTS;
    cJSON_AddItemToObject(document, "quantity",
                          ra_json_text_or_null(bisection->candidates->len > 0 ? followed : NULL));
    cJSON_AddItemToObject(document, "first_bad", ra_json_text_or_null(found ? found->head : NULL));
    cJSON *candidates = cJSON_AddArrayToObject(document, "candidates");
    for (guint i = 0; i < bisection->candidates->len; i++)
        cJSON_AddItemToArray(candidates, cJSON_CreateString(bisection->candidates->pdata[i]));
    cJSON *later = cJSON_AddArrayToObject(document, "later_bad");
    for (guint i = 0; i < bisection->later->len; i++)
        cJSON_AddItemToArray(
            later, cJSON_CreateString(((const RaStep *)bisection->later->pdata[i])->head));
    cJSON *also_worse = cJSON_AddArrayToObject(document, "also_worse");
    g_autoptr(GPtrArray) others = ra_bisection_also_worse(bisection);
    for (guint i = 0; i < others->len; i++)
        cJSON_AddItemToArray(
            also_worse, cJSON_CreateString(((const RaAlignedQuantity *)others->pdata[i])->name));
    cJSON *steps = cJSON_AddArrayToObject(document, "steps");
    for (guint i = 0; i < bisection->steps->len; i++)
        cJSON_AddItemToArray(steps, step_to_json(bisection, bisection->steps->pdata[i]));
    ra_json_print(out, document, 2);
}
