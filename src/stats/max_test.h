/* The Westfall-Young maximum test, which corrects for testing many quantities at once.
 *
 * The input is a table of scores, with a row for each pair and a column for each hypothesis. Each
 * draw gives every row a random sign, and records the largest z of any column. Because all columns
 * get the same signs, the distribution of that maximum reflects the correlation between them. */
#pragma once

#include <glib.h>

typedef struct RaMaxTest RaMaxTest;

/* With up to 14 pairs, the test tries every pattern of signs. With more, it draws patterns at
 * random from a fixed seed, and draws more of them if `alpha` is small. */
RaMaxTest *ra_max_test_new(size_t pair_count, double alpha);
void ra_max_test_free(RaMaxTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaMaxTest, ra_max_test_free)

/* The statistics of one column. Each is a z minus the column's penalty. */
typedef struct {
    double worse;            /* for the scores as given */
    double better;           /* with every sign reversed */
    double highest_possible; /* with every score positive: the largest value that the column can
                                reach */
} RaMaxStatistic;

/* Adds a column, with one score for each pair. `penalty` is subtracted from the column's z, so a
 * column with a penalty uses less of the shared error rate and leaves more for the others. */
RaMaxStatistic ra_max_test_add(RaMaxTest *test, const double *scores, double penalty);

/* Call this once, after adding the last column and before the two functions below. */
void ra_max_test_finish(RaMaxTest *test);

/* The corrected p-value: the probability that the maximum is at least `statistic`. */
double ra_max_test_p(const RaMaxTest *test, double statistic);

/* The value that a statistic must exceed to have a p-value of at most `alpha`. */
double ra_max_test_critical(const RaMaxTest *test, double alpha);
