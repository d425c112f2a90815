/* Westfall and Young's test of many columns of scores at once: the distribution of their largest
 * z when the same random signs are given to all of them, which keeps their correlation. */
#pragma once

#include <glib.h>

typedef struct RaMaxTest RaMaxTest;

/* Up to 14 pairs, every pattern of signs is tried. Past that they are drawn, with a fixed seed,
 * and the more the smaller `alpha` is. */
RaMaxTest *ra_max_test_new(size_t pair_count, double alpha);
void ra_max_test_free(RaMaxTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaMaxTest, ra_max_test_free)

typedef struct {
    double worse;  /* z less the handicap */
    double better; /* the same with every sign reversed */
    double most;   /* the same, had every score been positive */
} RaMaxStatistic;

/* Adds a column of one score for each pair. A handicap, taken off its z, makes a column cost the
 * others less of the error rate. */
RaMaxStatistic ra_max_test_add(RaMaxTest *test, const double *scores, double handicap);

/* Call once, after the last column and before the two below. */
void ra_max_test_finish(RaMaxTest *test);

/* The chance that the largest statistic reaches `statistic`. */
double ra_max_test_p(const RaMaxTest *test, double statistic);

/* The statistic that must be passed for a p of at most `alpha`. */
double ra_max_test_critical(const RaMaxTest *test, double alpha);
