/* What a statistical test found about one quantity. */
#pragma once

#include "judge/decision.h"
#include "judge/methods/sample_size.h"

/* The chance of a false alarm, over all quantities together. */
#define RA_SIGNIFICANCE 0.01

/* A change is caught four times in five if it lies this many standard errors past the threshold. */
#define RA_POWER_MARGIN 0.84

/* Advice to collect more data asks for at least this many times the data at hand. */
#define RA_MIN_SAMPLE_GROWTH 1.25

/* Changes are fractions of the scale. A number that the test does not give is NaN. */
typedef struct {
    const char *name; /* of a two-sample test, as JSON reports give it; otherwise NULL */
    RaDecision outcome;
    double estimate;     /* of the change from the first run to the second */
    double worst_launch; /* the head's value that the estimate is from, if not its mean */
    RaInterval interval;
    double confidence; /* of the interval */
    double p;          /* corrected for the number of quantities */

    bool is_within_tolerance; /* for a two-sample test: no worse than the tolerance */
    bool is_established;      /* the whole interval is within the tolerance too */
    bool has_improved;        /* by more than both the tolerance and the noise */
    bool stands_out;          /* a suite's task whose change would be significant on its own */

    RaNoise noise_allowed; /* the run-to-run noise that the test allowed for, if any */
    RaNoise noise_found;   /* the run-to-run noise as far as the data show it, if known */
    RaSampleSize sample_size;
} RaTestResult;

/* The result before any test has run. */
RaTestResult ra_test_result_empty(void);
