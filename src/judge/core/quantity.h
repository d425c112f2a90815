/* One quantity across the runs: a row of the verdict. Each step of judging fills in its part. */
#pragma once

#include "policy/policy.h"
#include "record/run.h"
#include "stats/proportions.h"

/* In order of precedence: the first that applies is the decision. A gate calls both kinds of
 * change "regression", and an audit calls a pass "reproduced": see ra_decision_word(). */
typedef enum {
    RA_INCOMPARABLE,
    RA_DIVERGED,
    RA_SHIFTED,
    RA_INCOMPLETE,
    RA_CAPABILITY_GAP,
    RA_PASS,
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

/* How a gate compared a row. */
typedef enum {
    RA_TEST_NONE,
    RA_TEST_VALUES,      /* deterministic, so the values speak for themselves */
    RA_TEST_BEST_SAMPLE, /* these three over interleaved rounds */
    RA_TEST_TYPICAL_LAUNCH,
    RA_TEST_ALL_LAUNCHES,
    RA_TEST_DRIFT,
    RA_TEST_MCNEMAR,
    RA_TEST_ITEM_DIFFERENCES,
    RA_TEST_COUNTS,
    RA_TEST_STANDARD_ERRORS,
} RaTest;

extern const char *const ra_test_words[];
extern const char *const ra_basis_words[];
extern const char *const ra_noise_source_words[];

typedef struct {
    RaSpread spread; /* on the row's axis: see ra_aligned_position() */
    RaNoiseSource source;
} RaNoise;

typedef struct {
    double low;
    double high;
} RaInterval;

typedef struct RaAlignedQuantity RaAlignedQuantity;

/* For a delta or ratio row, the rows that it compares. The labels belong to the verdict. */
typedef struct {
    RaDerivation derivation;
    const RaAlignedQuantity *candidate;
    const RaAlignedQuantity *reference;
    bool is_reversed; /* it is reference minus candidate, or reference over candidate */
    bool is_speedup;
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
} RaSampleSize;

/* How the items of a score changed from the first run to a later one. */
typedef struct {
    guint run;
    guint count;      /* of items in both */
    guint unmatched;  /* items that only one of the two has */
    bool are_binary;  /* every outcome is right or wrong */
    GPtrArray *lower; /* the ids whose outcome fell, sorted */
    GPtrArray *higher;
    double first_mean;
    RaProportionTest test; /* of the mean outcome, for this row alone */
} RaFlips;

/* What a gate says of the change from base to head. Figures are shares of the scale, or NaN. */
typedef struct {
    RaTest test;
    double estimate;
    double detectable;   /* the smallest change that these data would probably have caught */
    double items_needed; /* for a score, in place of rounds */
    bool improved;       /* beyond the tolerance, and beyond noise */
    bool is_new;         /* only the head has it */
} RaChange;

struct RaAlignedQuantity {
    const char *name;
    const RaQuantity **in_run; /* one for each run, NULL where it is missing */
    const RaQuantity **usable; /* those that are there and finite, in order */
    guint usable_count;
    RaQuantityInfo info;
    RaCriteria criteria;
    const RaPilotNoise *pilots; /* or NULL */
    bool pilots_apply;          /* they ran on this hardware and workload */
    RaArms arms;
    const char *family; /* shared with its siblings; set for noisy rows */

    double scale;
    double resolution; /* the finest decimal step among the values */
    bool logarithmic;  /* see ra_aligned_position() */
    double abs_diff;   /* NaN with fewer than two usable values */
    double rel_diff;
    bool inside; /* the usable values meet the tolerance */
    bool pass;   /* and nothing is missing or out of bounds */

    RaClass class;
    RaBasis basis;
    const char *evidence; /* the basis in words */

    RaNoise found;       /* between runs, as far as the data show */
    RaNoise allowed;     /* what the test for a shift allowed for */
    double p;            /* of that test, corrected for the number of quantities; or NaN */
    RaInterval interval; /* of the difference as a share of the scale; or NaN */
    double confidence;   /* of that interval */
    bool established;    /* the interval lies inside the tolerance */
    RaSampleSize way_out;
    RaFlips *flips; /* NULL unless runs give outcomes by item */
    RaChange change;

    RaDecision outcome;
};

/* The larger of the row's two tolerances, in the quantity's own unit. */
double ra_aligned_margin(const RaAlignedQuantity *row);

/* The axis on which noise is measured: the logarithm or, for a delta and where values or launches
 * reach zero, the share of the scale. */
double ra_aligned_position(const RaAlignedQuantity *row, double value);

/* The change on that axis that a small step of one unit makes near `value`. */
double ra_aligned_slope(const RaAlignedQuantity *row, double value);

/* The margin as a distance on that axis, near the row's scale. */
double ra_aligned_axis_margin(const RaAlignedQuantity *row);

/* Whether the launches differ within any usable run. */
bool ra_aligned_launches_differ(const RaAlignedQuantity *row);

/* The indices into `usable` of the lowest and the highest value, the earlier run first. */
void ra_aligned_extremes(const RaAlignedQuantity *row, guint *first, guint *second);

/* How much worse a `difference` of head minus base is: negative if it is better, and its size
 * where no direction is known. */
double ra_aligned_worsening(const RaAlignedQuantity *row, double difference);

/* A difference as a share of the scale. NaN where the scale is zero and the difference is not. */
double ra_aligned_share(const RaAlignedQuantity *row, double difference);

/* The size of the row's change: a gate's estimate, or else the relative difference. */
double ra_aligned_size(const RaAlignedQuantity *row);

/* Whether the whole of the row's interval is no worse than the tolerance. */
bool ra_aligned_is_bounded(const RaAlignedQuantity *row);

/* Whether the row has a say in the decision. */
bool ra_affects_decision(const RaAlignedQuantity *row);

/* Orders an array of `RaAlignedQuantity *` by name. */
int ra_aligned_order(const void *left, const void *right);
