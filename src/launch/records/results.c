#include "launch/records/records.h"

#include "base/number.h"
#include "formats/merge/quantity.h"

#include <math.h>

enum { DERIVED_DIGITS = 12 }; /* past these, a difference shows only the rounding of doubles */

typedef struct {
    const RaStudy *study;
    RaRun *run;
    GHashTable *grouped; /* the RaMeasurement whose results go under its name */
    GHashTable *owners;  /* a RaQuantity of the run to its RaTask */
} Assembly;

/* Measurements that would give two results one name are told apart by their own. */
static GHashTable *find_grouped(const RaStudy *study)
{
    GHashTable *grouped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        void *measurement = (void *)task->measurement;
        const RaRun *first = ra_journal_state_of(study->history, task)->first;
        if (task->measurement->is_grouped)
            g_hash_table_add(grouped, measurement);
        for (guint j = 0; first && !task->measurement->is_grouped && j < first->quantities->len;
             j++) {
            const RaQuantity *quantity = first->quantities->pdata[j];
            void *other = g_hash_table_lookup(sources, quantity->base_name);
            if (other && other != measurement) {
                g_hash_table_add(grouped, other);
                g_hash_table_add(grouped, measurement);
            }
            g_hash_table_insert(sources, (char *)quantity->base_name, measurement);
        }
    }
    return grouped;
}

/* The path in the run of a launch's quantity, with `key` last. The array borrows the strings. */
static GPtrArray *path_for(const Assembly *assembly, const RaTask *task, const RaQuantity *from,
                           const char *key)
{
    GPtrArray *path = g_ptr_array_new();
    if (task->subject.model)
        g_ptr_array_add(path, (char *)task->subject.model);
    if (g_hash_table_contains(assembly->grouped, task->measurement) &&
        !(from->key.path[1] && g_str_equal(from->key.path[0], task->measurement->name)))
        g_ptr_array_add(path, (char *)task->measurement->name);
    for (const char *const *part = from->key.path; part[1]; part++)
        g_ptr_array_add(path, (char *)*part);
    g_ptr_array_add(path, (char *)key);
    g_ptr_array_add(path, NULL);
    return path;
}

static RaQuantity *claim(const Assembly *assembly, const RaTask *task, const RaQuantity *from,
                         const char *metric, const char *arm, GError **error)
{
    g_autoptr(GPtrArray) path = path_for(assembly, task, from, metric);
    const RaKey key = {.path = (const char *const *)path->pdata, .arm = arm};
    RaQuantity *quantity = ra_run_quantity_for_key(assembly->run, &key, error);
    const RaTask *owner = g_hash_table_lookup(assembly->owners, quantity);
    if (owner && owner != task) {
        ra_fail(error, "two results are both named \"%s\"", quantity->base_name);
        return NULL;
    }
    if (quantity)
        g_hash_table_insert(assembly->owners, quantity, (RaTask *)task);
    return quantity;
}

/* `round` counts from 0, and is -1 for a launch that is the only one. */
static bool add_launch(const Assembly *assembly, const RaTask *task, const RaRun *launch, int round,
                       GError **error)
{
    for (guint i = 0; i < launch->quantities->len; i++) {
        RaQuantity from = *(RaQuantity *)launch->quantities->pdata[i];
        RaQuantity *quantity =
            claim(assembly, task, &from, ra_key_metric(&from.key), task->subject.arm, error);
        if (!quantity)
            return false;
        from.recorded = round < 0;
        if (round < 0) {
            from.within = ra_quantity_within(&from);
            from.launches = NULL;
        }
        if (!quantity->launches)
            ra_merge_first(assembly->run, quantity, &from, &from);
        else if (!ra_merge_repeat(quantity, &from, error))
            return false;
        if (quantity->launches)
            g_array_index(quantity->launches, RaLaunch, quantity->launches->len - 1).round =
                (guint)round;
    }
    return true;
}

static bool add_task(const Assembly *assembly, const RaTask *task, GError **error)
{
    const RaJournalState *history = assembly->study->history;
    const RaTaskState *past = ra_journal_state_of(history, task);
    if (!ra_journal_state_repeats(history, task->measurement))
        return !past->first || add_launch(assembly, task, past->first, -1, error);
    assembly->run->round_count = history->rounds_done;
    for (guint round = 0; round < MIN(history->rounds_done, past->rounds->len); round++)
        if (past->rounds->pdata[round] &&
            !add_launch(assembly, task, past->rounds->pdata[round], (int)round, error))
            return false;
    return true;
}

static const RaQuantity *find_arm(const Assembly *assembly, const RaTask *task,
                                  const RaQuantity *from, const char *arm)
{
    g_autoptr(GPtrArray) path = path_for(assembly, task, from, ra_key_metric(&from->key));
    const RaKey key = {.path = (const char *const *)path->pdata, .arm = arm};
    g_autofree char *name = ra_key_name(&key, NULL);
    return ra_run_find(assembly->run, NULL, name);
}

static double compare(RaDerivation derivation, double candidate, double reference)
{
    if (derivation == RA_RATIO)
        return ra_number_round(candidate / reference, DERIVED_DIGITS);
    double size = fmax(fabs(candidate), fabs(reference));
    double difference = candidate - reference;
    int lost = difference == 0 ? 0 : (int)floor(log10(size)) - (int)floor(log10(fabs(difference)));
    return ra_number_round(difference, MAX(DERIVED_DIGITS - lost, 1));
}

static bool has_zero(const RaQuantity *quantity)
{
    for (guint i = 0; i < ra_quantity_launch_count(quantity); i++)
        if (ra_quantity_launch(quantity, i)->value == 0)
            return true;
    return quantity->value == 0;
}

static bool derive(const Assembly *assembly, const RaTask *task, const RaQuantity *from,
                   bool has_siblings, GError **error)
{
    const char *reference_arm =
        ra_plan_reference(assembly->study->plan, task->side, task->subject.model)->arm;
    const RaQuantity *candidate = find_arm(assembly, task, from, task->subject.arm);
    const RaQuantity *reference = find_arm(assembly, task, from, reference_arm);
    RaKind kind = from->info.kind;
    RaDerivation derivation = kind == RA_KIND_THROUGHPUT ? RA_RATIO : RA_DELTA;
    /* A divergence already is a comparison with the reference. */
    if (!candidate || !reference || candidate == reference || kind == RA_KIND_DIVERGENCE ||
        (derivation == RA_RATIO && has_zero(reference)))
        return true;
    g_autofree char *key = ra_derived_metric(ra_key_metric(&from->key),
                                             has_siblings ? task->subject.arm : NULL, derivation);
    RaQuantity *derived = claim(assembly, task, from, key, NULL, error);
    if (!derived)
        return false;
    if (derived->recorded || derived->launches)
        return ra_fail(error, "two results are both named \"%s\"", derived->base_name);
    derived->info = candidate->info;
    if (derivation == RA_RATIO)
        derived->info.unit = NULL;
    ra_run_set_origin(assembly->run, derived,
                      (RaOrigin){derivation, candidate->base_name, reference->base_name});
    for (RaRoundPair pair = {0}; ra_quantity_next_pair(candidate, reference, &pair);)
        ra_quantity_add_launch(
            derived, pair.first->round,
            &(double){compare(derivation, pair.first->value, pair.second->value)}, 1);
    ra_quantity_set_value(derived, compare(derivation, candidate->value, reference->value));
    return true;
}

static bool derive_task(const Assembly *assembly, const RaTask *task, GError **error)
{
    const RaRun *first = ra_journal_state_of(assembly->study->history, task)->first;
    const GArray *subjects =
        g_array_index(assembly->study->plan->sides, RaSide, task->side).subjects;
    guint arms = 0;
    for (guint i = 0; i < subjects->len; i++)
        arms += g_strcmp0(g_array_index(subjects, RaSubject, i).model, task->subject.model) == 0;
    for (guint i = 0; first && arms > 1 && i < first->quantities->len; i++)
        if (!derive(assembly, task, first->quantities->pdata[i], arms > 2, error))
            return false;
    return true;
}

typedef bool Step(const Assembly *assembly, const RaTask *task, GError **error);

/* Hours of launches are behind it, so a fault here must not cost the record. */
static void for_each_task(const Assembly *assembly, guint side, Step *step)
{
    for (guint i = 0; i < assembly->study->tasks->len; i++) {
        const RaTask *task = assembly->study->tasks->pdata[i];
        g_autoptr(GError) error = NULL;
        if (task->side == side && !step(assembly, task, &error))
            ra_run_add_failure(assembly->run,
                               (RaFailure){.measurement = task->scope, .reason = error->message});
    }
    g_autoptr(GError) error = NULL;
    if (!ra_run_finish(assembly->run, &error))
        ra_run_add_failure(assembly->run, (RaFailure){.reason = error->message});
}

void ra_records_add_results(const RaStudy *study, guint side, RaRun *run)
{
    g_autoptr(GHashTable) grouped = find_grouped(study);
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    const Assembly assembly = {study, run, grouped, owners};
    for_each_task(&assembly, side, add_task);
    for_each_task(&assembly, side, derive_task);
}
