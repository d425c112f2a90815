/* Lines up what several systems measured on the same units: items, chunks of text or rounds. */
#pragma once

#include "judge/compare/comparison.h"

typedef struct {
    RaRankBasis basis;
    guint system_count;
    GArray *sizes; /* a double for each unit: its number of items */
    GArray *sums;  /* for each unit, a double for each system; NaN where the system lacks it */
    double scale;  /* of a score: 100 if its value is a percentage of its items' mean */
} RaPairedUnits;

/* A difference between two systems: the second minus the first. */
typedef struct {
    double direction;  /* positive if the second is higher */
    double p;          /* two-sided; NaN if there is too little to test */
    RaInterval change; /* 95%, as a fraction of the first's value */
} RaPairResult;

/* NULL unless all the systems that have a value can be paired. */
RaPairedUnits *ra_pair_units(const RaComparison *comparison, const RaComparedQuantity *quantity);
void ra_paired_units_free(RaPairedUnits *units);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPairedUnits, ra_paired_units_free)

/* The interval is computed only if `first_value` is not NaN. */
RaPairResult ra_test_units(const RaPairedUnits *units, guint first, guint second,
                           double first_value);

/* A 95% interval for one system's value, over its own units. */
RaInterval ra_units_interval(const RaPairedUnits *units, guint system, double value);

/* Whether some system that has units lacks others. */
bool ra_units_differ(const RaPairedUnits *units);
