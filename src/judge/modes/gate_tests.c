#include "judge/modes/gate_tests.h"

#include "judge/core/run_noise.h"
#include "judge/methods/two_sample/table.h"
#include "judge/scores/scores.h"

#include <math.h>

/* The quantities that one test judges together. Advisory quantities get a batch of their own, so
 * that they use none of the others' error rate. So do those that were settled at an earlier look,
 * but they keep their share of it. */
typedef struct {
    const RaTwoSampleTest *test;
    bool is_advisory;
    guint settled_after;
    GPtrArray *quantities;
} Batch;

bool ra_was_tested_for_drift(const RaAlignedQuantity *quantity)
{
    return quantity->test.noise_allowed.source != RA_NOISE_NONE;
}

static RaTwoSamples samples_of(const RaAlignedQuantity *quantity)
{
    return (RaTwoSamples){
        .base = quantity->samples.of_run[0],
        .head = quantity->samples.of_run[1],
        .axis = &quantity->samples.axis,
        .info = &quantity->info,
        .class = quantity->class,
        .differs = quantity->abs_diff > 0,
        .is_within_tolerance = quantity->is_within_tolerance,
    };
}

static guint count_sharing_error_rate(const RaVerdict *verdict, const RaTestSettings *settings)
{
    guint count = ra_count_score_tests(verdict);
    for (guint i = 0; i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        if (quantity->samples.count < 2 || quantity->suite || !ra_affects_decision(quantity))
            continue;
        RaTwoSamples samples = samples_of(quantity);
        const RaTwoSampleTest *test = ra_choose_test(&samples, settings);
        count += !test->uses_error_rate || test->uses_error_rate(&samples);
    }
    return count;
}

static void set_result(RaAlignedQuantity *quantity, const RaTestResult *result)
{
    quantity->test = *result;
    quantity->outcome = result->outcome;
    quantity->is_within_tolerance = result->is_within_tolerance;
    quantity->passes = result->outcome == RA_PASS;
}

static void clear_batch(void *batch)
{
    g_ptr_array_unref(((Batch *)batch)->quantities);
}

static void add_to_batch(GArray *batches, const RaTwoSampleTest *test, RaAlignedQuantity *quantity)
{
    bool is_advisory = !ra_affects_decision(quantity);
    for (guint i = 0; i < batches->len; i++) {
        const Batch *batch = &g_array_index(batches, Batch, i);
        if (batch->test == test && batch->is_advisory == is_advisory &&
            batch->settled_after == quantity->gate.settled_after) {
            g_ptr_array_add(batch->quantities, quantity);
            return;
        }
    }
    Batch batch = {test, is_advisory, quantity->gate.settled_after, g_ptr_array_new()};
    g_ptr_array_add(batch.quantities, quantity);
    g_array_append_val(batches, batch);
}

static void run_batch(RaVerdict *verdict, const Batch *batch, RaTestSettings settings)
{
    guint count = batch->quantities->len;
    g_autofree RaTwoSamples *samples = g_new(RaTwoSamples, count);
    g_autofree RaTestResult *results = g_new(RaTestResult, count);
    for (guint i = 0; i < count; i++) {
        samples[i] = samples_of(batch->quantities->pdata[i]);
        results[i] = ra_two_sample_result(&samples[i]);
    }
    if (batch->is_advisory)
        settings.tested_count = count;
    if (batch->settled_after > 0)
        settings.look = ra_look_at(batch->settled_after, settings.look.planned);
    g_autoptr(RaFinding) finding = batch->test->run_together(samples, count, &settings, results);
    if (finding && !batch->is_advisory)
        g_ptr_array_add(verdict->findings, g_steal_pointer(&finding));
    for (guint i = 0; i < count; i++)
        set_result(batch->quantities->pdata[i], &results[i]);
}

/* Runs the quantity's test, or adds it to a batch if that test judges quantities together. */
static void test_quantity(const RaVerdict *verdict, RaAlignedQuantity *quantity,
                          const RaTestSettings *settings, GArray *batches)
{
    RaTwoSamples samples = samples_of(quantity);
    const RaTwoSampleTest *test = ra_choose_test(&samples, settings);
    if (test->run_together) {
        if (quantity->criteria.ignore != RA_YES)
            add_to_batch(batches, test, quantity);
        return;
    }
    if (quantity->class == RA_CLASS_NOISY)
        samples.run_noise = ra_noise_to_allow(verdict, quantity);
    RaTestResult result = ra_two_sample_result(&samples);
    test->run(&samples, settings, &result);
    set_result(quantity, &result);
}

void ra_test_deterministic(const RaVerdict *verdict, RaAlignedQuantity *quantity)
{
    g_assert(quantity->class == RA_CLASS_DETERMINISTIC);
    g_autoptr(GArray) no_batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    test_quantity(verdict, quantity, &(RaTestSettings){0}, no_batches);
}

/* A quantity that was tested for drift is settled by interleaving. That needs enough rounds for
 * the joint test to reach significance, however low the noise is. */
static void raise_rounds_needed(const RaVerdict *verdict, guint tested_count)
{
    for (guint i = 0; i < verdict->quantities->len; i++) {
        RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        double *rounds = &quantity->test.sample_size.rounds_needed;
        if (ra_was_tested_for_drift(quantity) && !isnan(*rounds))
            *rounds = fmax(*rounds, ra_fewest_rounds(tested_count) + 2);
    }
}

void ra_run_gate_tests(RaVerdict *verdict)
{
    RaTestSettings settings = {.look = verdict->look, .is_interleaved = verdict->is_interleaved};
    settings.tested_count = count_sharing_error_rate(verdict, &settings);
    ra_judge_scores(verdict, settings.tested_count);
    g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    g_array_set_clear_func(batches, clear_batch);
    /* Ignored quantities are tested too, because a delta or ratio needs the noise of its arms. */
    g_autoptr(GPtrArray) quantities = ra_verdict_arms_first(verdict);
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        quantity->gate.is_new = !quantity->in_run[0];
        if (quantity->samples.count == 2 && !quantity->suite)
            test_quantity(verdict, quantity, &settings, batches);
    }
    for (guint i = 0; i < batches->len; i++)
        run_batch(verdict, &g_array_index(batches, Batch, i), settings);
    ra_estimate_sample_sizes(verdict);
    raise_rounds_needed(verdict, settings.tested_count);
}
