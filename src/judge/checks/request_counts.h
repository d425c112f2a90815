/* Finds the numbers that say how many requests were sent, succeeded or failed, by their names. */
#pragma once

#include "judge/checks/checks.h"

typedef enum {
    RA_NOT_ABOUT_REQUESTS,
    RA_REQUESTS_SENT,
    RA_REQUESTS_SUCCEEDED,
    RA_FAILED_COUNT,
    RA_FAILED_SHARE,
    RA_ABOUT_FAILURES, /* errors_per_sec, errored.mean: some failed, but it is not how many */
    RA_ERROR_RATE,     /* a share of the requests, or else a model's score */
    RA_SUCCESS_RATE,   /* likewise */
} RaRequestRole;

typedef struct {
    RaAlignedQuantity *quantity;
    RaRequestRole role;
    char *place;         /* the same for the numbers of one object or row */
    bool names_requests; /* it names requests, prompts or calls; "total" may be of anything */
    bool says_request;   /* it has the very word "request" */
    bool is_percentage;
    bool is_one_cause;        /* it counts the failures of one cause, such as timeouts */
    bool is_rate_of_requests; /* a run has shown that this rate is no score */
    bool is_in_load_test;     /* the other results suggest that a rate is one of requests */
} RaRequestCount;

/* An array of RaRequestCount, which includes ignored quantities. The caller frees it. */
GArray *ra_request_counts_find(const RaVerdict *verdict);

/* The smallest setting such as num_prompts, or NaN. */
double ra_requests_in_context(const RaRun *run);
