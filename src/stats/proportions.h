/* Tests whether a score over items, such as an accuracy, differs between two runs. */
#pragma once

typedef struct {
    double difference; /* second minus first */
    double low;        /* `low` to `high` is a 95% confidence interval */
    double high;
    double p_lower;  /* exact one-sided p-value: small if the second score is truly lower */
    double p_higher; /* small if the second score is truly higher */
} RaProportionTest;

/* For right-or-wrong outcomes on the same `count` items, of which `lost` went from right to wrong
 * and `gained` from wrong to right. Uses McNemar's exact test and Agresti and Min's interval. */
RaProportionTest ra_test_paired_proportions(unsigned lost, unsigned gained, unsigned count);

/* For numeric outcomes on the same `count` items. `differences` has only the `changed` differences
 * that are not zero. Uses a sign-flip test and a paired t interval. */
RaProportionTest ra_test_paired_outcomes(const double *differences, unsigned changed,
                                         unsigned count);

/* For two runs of `count` items each, when only the number of passes is known. Uses Fisher's exact
 * test and Newcombe's interval. */
RaProportionTest ra_test_proportions(unsigned first_passed, unsigned second_passed, unsigned count);
