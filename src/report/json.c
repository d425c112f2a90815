/* The verdict as schemas/verdict.schema.json describes it. */
#include "report/report.h"

#include "base/json/print.h"
#include "judge/methods/flips.h"

#include <math.h>

/* Differences are decimal facts, so binary rounding is taken off; estimates deserve few digits. */
enum { DIFFERENCE_DIGITS = 12, ESTIMATE_DIGITS = 6 };

static cJSON *rounded(double value, int digits)
{
    if (!isfinite(value))
        return cJSON_CreateNull();
    char text[32];
    g_snprintf(text, sizeof text, "%.*g", digits, value + 0.0);
    return cJSON_CreateRaw(text);
}

static void add_estimate(cJSON *object, const char *key, double value)
{
    if (isfinite(value))
        cJSON_AddItemToObject(object, key, rounded(value, ESTIMATE_DIGITS));
}

static void add_range(cJSON *object, const char *key, RaInterval range, int digits)
{
    if (isnan(range.low))
        return;
    cJSON *pair = cJSON_AddArrayToObject(object, key);
    cJSON_AddItemToArray(pair, rounded(range.low, digits));
    cJSON_AddItemToArray(pair, rounded(range.high, digits));
}

static void add_noise(cJSON *object, const char *key, RaNoise noise)
{
    if (!noise.source)
        return;
    cJSON *entry = cJSON_AddObjectToObject(object, key);
    add_estimate(entry, "sigma", noise.spread.sigma);
    add_estimate(entry, "df", noise.spread.df);
    cJSON_AddStringToObject(entry, "source", ra_noise_source_words[noise.source]);
}

static cJSON *write_terms(const RaCriteria *terms)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "relative", terms->relative);
    cJSON_AddNumberToObject(object, "absolute", terms->absolute);
    ra_json_add_number(object, "min", isfinite(terms->min) ? terms->min : NAN);
    ra_json_add_number(object, "max", isfinite(terms->max) ? terms->max : NAN);
    return object;
}

static void add_arms(cJSON *object, const RaArms *arms)
{
    if (!arms->derivation)
        return;
    cJSON *entry = cJSON_AddObjectToObject(object, "arms");
    cJSON_AddStringToObject(entry, "derivation", arms->derivation == RA_DELTA ? "delta" : "ratio");
    cJSON_AddStringToObject(entry, "candidate", arms->candidate->name);
    cJSON_AddStringToObject(entry, "reference", arms->reference->name);
    ra_json_add_string(entry, "conclusion", arms->conclusion);
    if (arms->conclusion)
        cJSON_AddBoolToObject(entry, "held", arms->held);
}

static void add_statistics(cJSON *object, const RaAlignedQuantity *row)
{
    ra_json_add_string(object, "family", row->family);
    add_noise(object, "noise_allowed", row->allowed);
    add_estimate(object, "p", row->p);
    add_range(object, "interval", row->interval, ESTIMATE_DIGITS);
    add_estimate(object, "confidence", isnan(row->interval.low) ? NAN : row->confidence);
    add_noise(object, "noise", row->way_out.launch_noise);
    if (isfinite(row->way_out.rounds_needed)) {
        cJSON_AddNumberToObject(object, "rounds_needed", row->way_out.rounds_needed);
        add_range(object, "rounds_range", row->way_out.rounds_range, DIFFERENCE_DIGITS);
    }
    if (!isnan(row->way_out.could_hold)) {
        add_estimate(object, "could_hold", row->way_out.could_hold);
        add_estimate(object, "could_hold_if_confirmed", row->way_out.could_hold_if_known);
    }
}

static void add_change(cJSON *object, const RaChange *change)
{
    if (change->is_new)
        cJSON_AddTrueToObject(object, "new");
    if (!change->test)
        return;
    cJSON_AddStringToObject(object, "test", ra_test_words[change->test]);
    cJSON_AddItemToObject(object, "effect", rounded(change->estimate, ESTIMATE_DIGITS));
    cJSON_AddBoolToObject(object, "improved", change->improved);
    add_estimate(object, "detectable", change->detectable);
    add_estimate(object, "items_needed", change->items_needed);
}

static void add_ids(cJSON *object, const char *key, const GPtrArray *ids)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (guint i = 0; i < ids->len; i++)
        cJSON_AddItemToArray(list, cJSON_CreateStringReference(ids->pdata[i]));
}

static void add_flips(cJSON *object, const RaFlips *flips)
{
    if (!flips || flips->count == 0)
        return;
    cJSON *entry = cJSON_AddObjectToObject(object, "items");
    cJSON_AddNumberToObject(entry, "run", flips->run);
    cJSON_AddNumberToObject(entry, "count", flips->count);
    add_ids(entry, "down", flips->lower);
    add_ids(entry, "up", flips->higher);
    add_estimate(entry, "difference", flips->test.difference);
    add_range(entry, "interval", (RaInterval){flips->test.low, flips->test.high}, ESTIMATE_DIGITS);
    add_estimate(entry, "p", ra_flips_p(flips));
}

static cJSON *write_row(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", row->name);
    cJSON *values = cJSON_AddArrayToObject(object, "values");
    for (guint run = 0; run < verdict->run_count; run++) {
        const RaQuantity *quantity = row->in_run[run];
        cJSON_AddItemToArray(values, cJSON_CreateNumber(quantity && ra_quantity_is_finite(quantity)
                                                            ? quantity->value
                                                            : NAN));
    }
    cJSON_AddItemToObject(object, "abs_diff", rounded(row->abs_diff, DIFFERENCE_DIGITS));
    cJSON_AddItemToObject(object, "rel_diff", rounded(row->rel_diff, DIFFERENCE_DIGITS));
    cJSON_AddBoolToObject(object, "pass", row->pass);
    cJSON_AddStringToObject(object, "class", ra_class_words[row->class]);
    cJSON_AddStringToObject(object, "basis", ra_basis_words[row->basis]);
    cJSON_AddStringToObject(object, "evidence", row->evidence);
    cJSON_AddStringToObject(object, "outcome", ra_decision_word(verdict->mode, row->outcome));
    if (!ra_affects_decision(row))
        cJSON_AddTrueToObject(object, "advisory");
    cJSON_AddItemToObject(object, "tolerance", write_terms(&row->criteria));
    cJSON_AddNumberToObject(object, "scale", row->scale);
    ra_json_add_string(object, "kind", ra_kind_words[row->info.kind]);
    ra_json_add_string(object, "unit", row->info.unit);
    ra_json_add_string(object, "better", ra_better_words[row->info.better]);
    add_arms(object, &row->arms);
    add_change(object, &row->change);
    add_statistics(object, row);
    add_flips(object, row->flips);
    return ra_json_compact(object);
}

static cJSON *write_names(const GPtrArray *rows)
{
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < rows->len; i++)
        cJSON_AddItemToArray(
            names, cJSON_CreateStringReference(((const RaAlignedQuantity *)rows->pdata[i])->name));
    return names;
}

static cJSON *write_findings(const RaVerdict *verdict)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < verdict->findings->len; i++) {
        const RaFinding *finding = &g_array_index(verdict->findings, RaFinding, i);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "code", finding->code);
        cJSON_AddStringToObject(object, "message", finding->message);
        if (finding->effect != RA_PASS)
            cJSON_AddStringToObject(object, "effect",
                                    ra_decision_word(verdict->mode, finding->effect));
        cJSON_AddItemToObject(object, "quantities", write_names(finding->rows));
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static cJSON *write_differences(const RaVerdict *verdict)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < verdict->differences->len; i++) {
        const RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "field", difference->key);
        cJSON_AddStringToObject(object, "role", ra_role_words[difference->role]);
        cJSON *values = cJSON_AddArrayToObject(object, "values");
        for (guint run = 0; run < verdict->run_count; run++)
            cJSON_AddItemToArray(values, difference->values[run]
                                             ? cJSON_CreateString(difference->values[run])
                                             : cJSON_CreateNull());
        cJSON_AddBoolToObject(object, "blocks", difference->blocks);
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static cJSON *write_runs(const RaVerdict *verdict)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < verdict->run_count; i++) {
        const RaRun *run = verdict->runs[i];
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "id", run->id);
        ra_json_add_string(object, "started_at", run->started_at);
        ra_json_add_string(object, "status", run->status);
        cJSON_AddNumberToObject(object, "rounds", run->round_count);
        cJSON_AddItemToArray(list, object);
    }
    return list;
}

static cJSON *write_policy(const RaVerdict *verdict)
{
    const RaPolicy *policy = verdict->policy;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "state", ra_policy_state_words[verdict->policy_state]);
    ra_json_add_string(object, "frozen_at", policy->frozen_at);
    ra_json_add_string(object, "sha256", policy->from_file ? policy->sha256 : NULL);
    cJSON_AddItemToObject(object, "tolerance", write_terms(&policy->defaults));
    cJSON_AddStringToObject(object, "require",
                            policy->requires_established ? "established" : "observed");
    return object;
}

static cJSON *write_look(RaLook look)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "rounds", look.rounds);
    ra_json_add_number(object, "planned", look.planned > 0 ? (double)look.planned : NAN);
    ra_json_add_number(object, "next", look.next > 0 ? (double)look.next : NAN);
    add_estimate(object, "regression_alpha", look.regression_alpha);
    add_estimate(object, "pass_alpha", look.pass_alpha);
    return object;
}

void ra_render_json(const RaVerdict *verdict, GString *out)
{
    g_autoptr(cJSON) root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "schema", RA_VERDICT_SCHEMA);
    cJSON_AddStringToObject(root, "command", ra_mode_words[verdict->mode]);
    cJSON_AddStringToObject(root, "decision", ra_decision_word(verdict->mode, verdict->decision));
    if (verdict->decision == RA_PASS)
        cJSON_AddStringToObject(root, "strength",
                                verdict->established ? "established" : "observed");
    cJSON_AddStringToObject(root, "reason", verdict->reason);
    cJSON_AddStringToObject(root, "next_step", verdict->next_step);
    cJSON_AddItemToObject(root, "runs", write_runs(verdict));
    cJSON_AddBoolToObject(root, "paired", verdict->paired);
    if (verdict->mode == RA_GATE)
        cJSON_AddItemToObject(root, "look", write_look(verdict->look));
    cJSON_AddItemToObject(root, "policy", write_policy(verdict));

    RaCounts counts = ra_verdict_counts(verdict);
    cJSON *totals = cJSON_AddObjectToObject(root, "counts");
    cJSON_AddNumberToObject(totals, "quantities", verdict->rows->len);
    cJSON_AddNumberToObject(totals, "deterministic", counts.deterministic);
    cJSON_AddNumberToObject(totals, "noisy", counts.noisy);
    cJSON_AddNumberToObject(totals, "failing", counts.failing);

    cJSON *rows = cJSON_AddArrayToObject(root, "quantities");
    for (guint i = 0; i < verdict->rows->len; i++)
        cJSON_AddItemToArray(rows, write_row(verdict, verdict->rows->pdata[i]));
    cJSON_AddItemToObject(root, "ignored", write_names(verdict->ignored));
    cJSON_AddItemToObject(root, "findings", write_findings(verdict));
    cJSON_AddItemToObject(root, "context_differences", write_differences(verdict));
    ra_json_print(out, root, 2);
}
