/* Tests whether a cell is the sum, the mean or another statistic of the cells above it, allowing
 * for the rounding with which all of them were printed. */
#pragma once

#include "base/json/json.h"

typedef enum {
    RA_AGGREGATE_SUM = 1,
    RA_AGGREGATE_MEAN = 2,      /* arithmetic or geometric */
    RA_AGGREGATE_STATISTIC = 4, /* the median, minimum, maximum or standard deviation */
    RA_AGGREGATE_EXACT_SUM = 8, /* of three digits or more, with no allowance for rounding */
} RaAggregates;

/* From the weakest evidence to the strongest. */
typedef enum {
    RA_MATCHES_NOTHING,
    RA_MATCHES_RANGE,    /* it lies between the other cells */
    RA_MATCHES_CONSTANT, /* it equals all the other cells, which says little */
    RA_MATCHES_AGGREGATE,
    RA_MATCHES_SUM,
} RaAggregateMatch;

/* Compares `cell` with the members of `records` that have its key. */
RaAggregateMatch ra_match_aggregate(const cJSON *cell, const GPtrArray *records,
                                    RaAggregates aggregates);
