#include "launch/records/results.h"

#include "base/number.h"
#include "formats/merge/quantity.h"
#include "launch/journal/repetition.h"

#include <math.h>

enum { DERIVED_DIGITS = 12 }; /* further digits of a difference are rounding error */
enum { LAUNCHED_ONCE = -1 };

typedef struct {
    const RaStudy *study;
    RaRun *run;
    GHashTable *grouped; /* the set of RaMeasurement whose results are nested under their name */
    GHashTable *owners;  /* RaQuantity of `run` -> the RaTask that produced it */
} Builder;

/* A measurement's results are nested under its name if the plan asks for that, or if another
 * measurement has a result of the same name. */
static GHashTable *find_grouped(const RaStudy *study)
{
    GHashTable *grouped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) measurement_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        void *measurement = (void *)task->measurement;
        const RaRun *first = ra_journal_state_of(study->state, task)->first;
        if (task->measurement->is_grouped)
            g_hash_table_add(grouped, measurement);
        for (guint j = 0; first && !task->measurement->is_grouped && j < first->quantities->len;
             j++) {
            const RaQuantity *quantity = first->quantities->pdata[j];
            void *other = g_hash_table_lookup(measurement_by_name, quantity->base_name);
            if (other && other != measurement) {
                g_hash_table_add(grouped, other);
                g_hash_table_add(grouped, measurement);
            }
            g_hash_table_insert(measurement_by_name, (char *)quantity->base_name, measurement);
        }
    }
    return grouped;
}

/* The path in the record for the launch's quantity `from`, with `metric` as its last key. The array
 * borrows the strings. */
static GPtrArray *path_for(const Builder *builder, const RaTask *task, const RaQuantity *from,
                           const char *metric)
{
    GPtrArray *path = g_ptr_array_new();
    if (task->variant.model)
        g_ptr_array_add(path, (char *)task->variant.model);
    if (g_hash_table_contains(builder->grouped, task->measurement) &&
        !(from->key.path[1] && g_str_equal(from->key.path[0], task->measurement->name)))
        g_ptr_array_add(path, (char *)task->measurement->name);
    for (const char *const *part = from->key.path; part[1]; part++)
        g_ptr_array_add(path, (char *)*part);
    g_ptr_array_add(path, (char *)metric);
    g_ptr_array_add(path, NULL);
    return path;
}

/* Finds or adds a quantity in the record. Fails if another task already produced that quantity. */
static RaQuantity *quantity_for_task(const Builder *builder, const RaTask *task,
                                     const RaQuantity *from, const char *metric, const char *arm,
                                     GError **error)
{
    g_autoptr(GPtrArray) path = path_for(builder, task, from, metric);
    const RaKey key = {.path = (const char *const *)path->pdata, .arm = arm};
    RaQuantity *quantity = ra_run_quantity_for_key(builder->run, &key, error);
    const RaTask *owner = g_hash_table_lookup(builder->owners, quantity);
    if (owner && owner != task) {
        ra_fail(error, "two results are both named \"%s\"", quantity->base_name);
        return NULL;
    }
    if (quantity)
        g_hash_table_insert(builder->owners, quantity, (RaTask *)task);
    return quantity;
}

/* `round` counts from 0, or is LAUNCHED_ONCE. */
static bool add_launch(const Builder *builder, const RaTask *task, const RaRun *launch, int round,
                       GError **error)
{
    for (guint i = 0; i < launch->quantities->len; i++) {
        RaQuantity from = *(RaQuantity *)launch->quantities->pdata[i];
        RaQuantity *quantity = quantity_for_task(builder, task, &from, ra_key_metric(&from.key),
                                                 task->variant.arm, error);
        if (!quantity)
            return false;
        from.recorded = round == LAUNCHED_ONCE;
        if (round == LAUNCHED_ONCE) {
            from.within = ra_quantity_within(&from);
            from.launches = NULL;
        }
        if (!quantity->launches)
            ra_merge_copy(builder->run, quantity, &from, &from);
        else if (!ra_merge_repeat(quantity, &from, error))
            return false;
        if (quantity->launches)
            g_array_index(quantity->launches, RaLaunch, quantity->launches->len - 1).round =
                (guint)round;
    }
    return true;
}

static bool add_task(const Builder *builder, const RaTask *task, GError **error)
{
    const RaJournalState *state = builder->study->state;
    const RaTaskState *task_state = ra_journal_state_of(state, task);
    if (!ra_measurement_repeats(state, task->measurement))
        return !task_state->first ||
               add_launch(builder, task, task_state->first, LAUNCHED_ONCE, error);
    builder->run->round_count = state->rounds_done;
    for (guint round = 0; round < MIN(state->rounds_done, task_state->rounds->len); round++)
        if (task_state->rounds->pdata[round] &&
            !add_launch(builder, task, task_state->rounds->pdata[round], (int)round, error))
            return false;
    return true;
}

static const RaQuantity *find_arm(const Builder *builder, const RaTask *task,
                                  const RaQuantity *from, const char *arm)
{
    g_autoptr(GPtrArray) path = path_for(builder, task, from, ra_key_metric(&from->key));
    const RaKey key = {.path = (const char *const *)path->pdata, .arm = arm};
    g_autofree char *name = ra_key_name(&key, NULL);
    return ra_run_find(builder->run, NULL, name);
}

static double derived_value(RaDerivation derivation, double candidate, double reference)
{
    if (derivation == RA_RATIO)
        return ra_number_round(candidate / reference, DERIVED_DIGITS);
    double size = fmax(fabs(candidate), fabs(reference));
    double difference = candidate - reference;
    int cancelled_digits =
        difference == 0 ? 0 : (int)floor(log10(size)) - (int)floor(log10(fabs(difference)));
    return ra_number_round(difference, MAX(DERIVED_DIGITS - cancelled_digits, 1));
}

static bool has_zero(const RaQuantity *quantity)
{
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++)
        if (ra_quantity_launch(quantity, i)->value == 0)
            return true;
    return quantity->value == 0;
}

/* Adds the delta or ratio between the task's arm and the reference arm. */
static bool add_arm_comparison(const Builder *builder, const RaTask *task, const RaQuantity *from,
                               bool has_other_candidates, GError **error)
{
    const char *reference_arm =
        ra_plan_reference(builder->study->plan, task->run_index, task->variant.model)->arm;
    const RaQuantity *candidate = find_arm(builder, task, from, task->variant.arm);
    const RaQuantity *reference = find_arm(builder, task, from, reference_arm);
    RaKind kind = from->info.kind;
    RaDerivation derivation = kind == RA_KIND_THROUGHPUT ? RA_RATIO : RA_DELTA;
    /* A divergence is already a comparison with the reference, so it gets no delta. */
    if (!candidate || !reference || candidate == reference || kind == RA_KIND_DIVERGENCE ||
        (derivation == RA_RATIO && has_zero(reference)))
        return true;
    g_autofree char *metric = ra_derived_metric(
        ra_key_metric(&from->key), has_other_candidates ? task->variant.arm : NULL, derivation);
    RaQuantity *derived = quantity_for_task(builder, task, from, metric, NULL, error);
    if (!derived)
        return false;
    if (derived->recorded || derived->launches)
        return ra_fail(error, "two results are both named \"%s\"", derived->base_name);
    derived->info = candidate->info;
    if (derivation == RA_RATIO)
        derived->info.unit = NULL;
    ra_run_set_origin(builder->run, derived,
                      (RaOrigin){derivation, candidate->base_name, reference->base_name});
    for (RaRoundPair pair = {0}; ra_quantity_next_pair(candidate, reference, &pair);)
        ra_quantity_add_launch(
            derived, pair.first->round,
            &(double){derived_value(derivation, pair.first->value, pair.second->value)}, 1);
    ra_quantity_set_value(derived, derived_value(derivation, candidate->value, reference->value));
    return true;
}

static bool add_arm_comparisons(const Builder *builder, const RaTask *task, GError **error)
{
    const RaRun *first = ra_journal_state_of(builder->study->state, task)->first;
    const GArray *variants = ra_plan_run(builder->study->plan, task->run_index)->variants;
    guint arm_count = 0;
    for (guint i = 0; i < variants->len; i++)
        arm_count +=
            g_strcmp0(g_array_index(variants, RaModelVariant, i).model, task->variant.model) == 0;
    for (guint i = 0; first && arm_count > 1 && i < first->quantities->len; i++)
        if (!add_arm_comparison(builder, task, first->quantities->pdata[i], arm_count > 2, error))
            return false;
    return true;
}

typedef bool Step(const Builder *builder, const RaTask *task, GError **error);

/* Records errors as failures and continues, so that finished results are still saved. */
static void for_each_task(const Builder *builder, guint run_index, Step *step)
{
    for (guint i = 0; i < builder->study->tasks->len; i++) {
        const RaTask *task = builder->study->tasks->pdata[i];
        g_autoptr(GError) error = NULL;
        if (task->run_index == run_index && !step(builder, task, &error))
            ra_run_add_failure(builder->run, (RaFailure){.measurement = task->record_key,
                                                         .reason = error->message});
    }
    g_autoptr(GError) error = NULL;
    if (!ra_run_finish(builder->run, &error))
        ra_run_add_failure(builder->run, (RaFailure){.reason = error->message});
}

void ra_records_add_results(const RaStudy *study, guint run_index, RaRun *run)
{
    g_autoptr(GHashTable) grouped = find_grouped(study);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    const Builder builder = {study, run, grouped, owners};
    for_each_task(&builder, run_index, add_task);
    for_each_task(&builder, run_index, add_arm_comparisons);
}
