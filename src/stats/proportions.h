/* Comparisons of two scores over items. Differences are second minus first. */
#pragma once

typedef struct {
    double difference;
    double low; /* a 95% interval */
    double high;
    double p_lower; /* one-sided and exact: small if the second share is truly lower */
    double p_higher;
} RaProportionTest;

/* The same `count` items twice, of which `lost` went from right to wrong and `gained` the other
 * way: McNemar's exact test, with Agresti and Min's interval. */
RaProportionTest ra_test_paired_shares(unsigned lost, unsigned gained, unsigned count);

/* The same for outcomes of any size, given the `changed` differences that are not zero: a
 * sign-flip test, with a paired t interval. */
RaProportionTest ra_test_paired_outcomes(const double *differences, unsigned changed,
                                         unsigned count);

/* Where only the counts are known: Fisher's exact test, with Newcombe's interval. */
RaProportionTest ra_test_shares(unsigned first_passed, unsigned second_passed, unsigned count);
