/* One quantity across the runs: a row of the verdict. Each step of judging fills in its part. */
#pragma once

#include "policy/policy.h"
#include "record/run.h"

/* In order of precedence: the first that applies is the decision. */
typedef enum {
    RA_INCOMPARABLE,
    RA_DIVERGED,
    RA_SHIFTED,
    RA_INCOMPLETE,
    RA_CAPABILITY_GAP,
    RA_REPRODUCED,
} RaDecision;

/* Why a quantity has its class, strongest first. */
typedef enum { RA_BASIS_DECLARED, RA_BASIS_MEASURED, RA_BASIS_EXPECTED, RA_BASIS_ASSUMED } RaBasis;

typedef enum {
    RA_NOISE_NONE,
    RA_NOISE_PAIRED_ROUNDS,
    RA_NOISE_ROUNDS,
    RA_NOISE_PILOTS,
    RA_NOISE_RUNS,
    RA_NOISE_SIBLINGS,
    RA_NOISE_RECORD, /* the spread or the rounding inside the records */
    RA_NOISE_ARMS,
    RA_NOISE_ASSUMED,
} RaNoiseSource;

extern const char *const ra_decision_words[];
extern const char *const ra_basis_words[];
extern const char *const ra_noise_source_words[];

typedef struct {
    RaSpread spread; /* on the row's axis: see ra_comparison_position() */
    RaNoiseSource source;
} RaNoise;

typedef struct {
    double low;
    double high;
} RaInterval;

typedef struct RaComparison RaComparison;

typedef enum { RA_ORDINARY, RA_DELTA, RA_RATIO } RaDerivation;

/* For a delta or ratio row, the rows that it compares. The labels belong to the verdict. */
typedef struct {
    RaDerivation derivation;
    const RaComparison *candidate;
    const RaComparison *reference;
    const char *candidate_label;
    const char *reference_label;
    const char *conclusion; /* in words */
    bool held;              /* every run reached that conclusion */
} RaArms;

/* What it would take to decide a noisy quantity. A figure that cannot be given is NaN. */
typedef struct {
    RaNoise launch_noise; /* which the rounds follow from */
    double rounds_needed;
    RaInterval rounds_range;
    double could_hold;          /* a tolerance that a whole honest rerun passes 95% of the time */
    double could_hold_if_known; /* the same, were the noise known exactly */
} RaWayOut;

struct RaComparison {
    const char *name;
    const RaQuantity **in_run; /* one for each run, NULL where it is missing */
    const RaQuantity **usable; /* those that are there and finite, in order */
    guint usable_count;
    RaMeaning meaning;
    RaTerms terms;
    const RaPilotNoise *pilots; /* or NULL */
    RaArms arms;
    const char *family; /* shared with its siblings; set for noisy rows */

    double scale;
    bool logarithmic; /* see ra_comparison_position() */
    double abs_diff;  /* NaN with fewer than two usable values */
    double rel_diff;
    bool inside; /* the usable values meet the tolerance */
    bool pass;   /* and nothing is missing or out of bounds */

    RaClass class;
    RaBasis basis;
    const char *evidence; /* the basis in words */

    RaNoise found;       /* between runs, as far as the data show */
    RaNoise allowed;     /* what the test for a shift allowed for */
    double p;            /* of that test, corrected for the number of quantities; or NaN */
    RaInterval interval; /* 95%, of the difference as a share of the scale; or NaN */
    bool established;    /* the interval lies inside the tolerance */
    RaWayOut way_out;

    RaDecision outcome;
};

/* The larger of the row's two tolerances, in the quantity's own unit. */
double ra_comparison_margin(const RaComparison *row);

/* The axis on which noise is measured: the logarithm or, for a delta and where values or launches
 * reach zero, the share of the scale. */
double ra_comparison_position(const RaComparison *row, double value);

/* The change on that axis that a small step of one unit makes near `value`. */
double ra_comparison_slope(const RaComparison *row, double value);

/* The finest decimal step among the row's values. */
double ra_comparison_resolution(const RaComparison *row);

/* The indices into `usable` of the lowest and the highest value, the earlier run first. */
void ra_comparison_extremes(const RaComparison *row, guint *first, guint *second);

/* Whether the row has a say in the decision. */
bool ra_comparison_counts(const RaComparison *row);
