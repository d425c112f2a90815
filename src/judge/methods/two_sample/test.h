/* A two-sample test asks whether one run, the head, is worse than another, the base, by more
 * than the tolerance. Each test has one file in this folder and one row in table.c. */
#pragma once

#include "finding/finding.h"
#include "judge/methods/looks.h"
#include "judge/methods/result.h"

typedef struct {
    const RaQuantity *base; /* both values are finite */
    const RaQuantity *head;
    const RaAxis *axis;
    const RaQuantityInfo *info;
    RaClass class;
    bool differs;             /* in value or, if it is deterministic, in any launch */
    bool is_within_tolerance; /* the difference is within the tolerance, in either direction */
    RaNoise run_noise;        /* from pilots or assumed; set only for `run` on a noisy quantity */
} RaTwoSamples;

/* What all the tests of one comparison have in common. */
typedef struct {
    RaLook look;
    bool is_interleaved;
    guint tested_count; /* how many quantities share the error rate */
} RaTestSettings;

typedef struct {
    bool (*applies)(const RaTwoSamples *samples, const RaTestSettings *settings);

    /* Whether noise alone could make the test report a regression. NULL means that it could. */
    bool (*uses_error_rate)(const RaTwoSamples *samples);

    /* A test has one of these two. Each result comes from ra_two_sample_result(), and the test
     * sets at least its name, outcome and is_within_tolerance. `run_together` tests several
     * quantities at once, and may return a finding about them all. */
    void (*run)(const RaTwoSamples *samples, const RaTestSettings *settings, RaTestResult *result);
    RaFinding *(*run_together)(const RaTwoSamples *samples, guint count,
                               const RaTestSettings *settings, RaTestResult *results);
} RaTwoSampleTest;

/* A pass, with the plain difference of the two values as its estimate. */
RaTestResult ra_two_sample_result(const RaTwoSamples *samples);

bool ra_head_is_worse(const RaTwoSamples *samples);

/* Whether no part of `interval` is worse than the tolerance. */
bool ra_interval_passes(const RaTwoSamples *samples, RaInterval interval);
