/* Unit tests of src/stats. Expected values come from the scipy 1.10 call in each comment. */
#include "check.h"

#include "stats/distribution.h"
#include "stats/summary.h"

static const double x[] = {150.2, 151.0, 149.7, 153.4};
static const double y[] = {140.1, 149.3, 144.4};

TEST(summaries_match_numpy)
{
    assert_close(ra_mean(x, 4), 151.075, 1e-15);
    assert_close(ra_sd(x, 4), 1.6398678808570806, 1e-13); /* std(x, ddof=1) */
    assert_close(ra_median(x, 4), 150.6, 1e-15);
}

TEST(too_few_values_give_nan)
{
    assert_true(isnan(ra_mean(x, 0)) && isnan(ra_sd(x, 1)) && isnan(ra_median(x, 0)));
}

TEST(the_mean_of_equal_values_is_exactly_that_value)
{
    const double same[] = {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1};
    assert_close(ra_mean(same, 7), 0.1, 0);
    assert_close(ra_sd(same, 7), 0, 0);
}

TEST(sorting_handles_ties_infinities_and_no_values)
{
    double values[] = {2, INFINITY, -1.5, 2, -INFINITY, 0};
    const double sorted[] = {-INFINITY, -1.5, 0, 2, 2, INFINITY};
    ra_sort(values, G_N_ELEMENTS(values));
    assert_memory_equal(values, sorted, sizeof sorted);
    ra_sort(NULL, 0); /* the data of an empty GArray */
}

TEST(added_spreads_give_welchs_test)
{
    RaSpread error =
        ra_spread_add((RaSpread){ra_sd(x, 4) / 2, 3}, (RaSpread){ra_sd(y, 3) / sqrt(3), 2});
    double t = (ra_mean(x, 4) - ra_mean(y, 3)) / error.sigma;
    assert_close(t, 2.3280487408226844, 1e-12); /* ttest_ind(x, y, equal_var=False) */
    assert_close(ra_t_two_sided_p(t, error.df), 0.12476109958745088, 1e-9);
}

TEST(pooled_spreads_give_students_test)
{
    RaSpread pooled = ra_spread_pool((RaSpread){ra_sd(x, 4), 3}, (RaSpread){ra_sd(y, 3), 2});
    double t = (ra_mean(x, 4) - ra_mean(y, 3)) / (pooled.sigma * sqrt(1 / 4.0 + 1 / 3.0));
    assert_close(t, 2.6689875837545487, 1e-12); /* ttest_ind(x, y) */
    assert_close(pooled.df, 5, 0);
}

TEST(t_tails_match_scipy) /* 2 * t.sf(t, df) */
{
    assert_close(ra_t_two_sided_p(2.09, INFINITY), 0.03661779970331794, 1e-10);
    assert_close(ra_t_two_sided_p(-2.5, 4), 0.06676654481198813, 1e-10);
    assert_close(ra_t_two_sided_p(40, 1), 0.015912179824051624, 1e-10);
    assert_close(ra_t_two_sided_p(3.3, 7.5), 0.011891634562261172, 1e-10);
    assert_close(ra_t_two_sided_p(INFINITY, 3), 0, 0);
}

TEST(t_quantiles_match_scipy_far_into_the_tail) /* t.isf(alpha / 2, df) */
{
    assert_close(ra_t_critical(0.05, 4), 2.7764451051977996, 1e-7);
    assert_close(ra_t_critical(0.05 / 24, 4), 7.095650051829121, 1e-7);
    assert_close(ra_t_critical(0.01, INFINITY), 2.575829303548901, 1e-7);
    assert_close(ra_t_critical(1e-10, 1), 6366197723.675818, 1e-6);
    assert_close(ra_t_critical(1e-7, 2.5), 729.7680100859127, 1e-6);
    assert_close(ra_t_critical(0.05, 1e5), 1.9599877075346097, 1e-7);
}

TEST(chi_squared_quantiles_match_scipy) /* chi2.ppf(p, df) */
{
    assert_close(ra_chi_squared_quantile(0.025, 4), 0.4844185570879299, 1e-8);
    assert_close(ra_chi_squared_quantile(0.975, 4), 11.143286781877796, 1e-8);
    assert_close(ra_chi_squared_quantile(0.025, 1), 0.0009820691171752555, 1e-8);
    assert_close(ra_chi_squared_quantile(0.975, 2.7), 8.78066502774008, 1e-8);
    assert_close(ra_chi_squared_quantile(0.025, 9999), 9723.73223701499, 1e-7);
    assert_close(ra_chi_squared_quantile(0.975, 1e5), 100878.41530566558, 1e-7);
}

TEST(the_sign_test_matches_scipy) /* binomtest(k, n).pvalue */
{
    assert_close(ra_sign_test_p(8, 0), 0.0078125, 1e-10);
    assert_close(ra_sign_test_p(3, 17), 0.0025768280029296875, 1e-10);
    assert_close(ra_sign_test_p(5, 5), 1, 0);
}

TEST(no_degrees_of_freedom_give_nan_and_do_not_abort)
{
    assert_true(isnan(ra_t_critical(0.05, 0)) && isnan(ra_t_two_sided_p(1, 0)) &&
                isnan(ra_chi_squared_quantile(0.5, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_match_numpy),
        cmocka_unit_test(too_few_values_give_nan),
        cmocka_unit_test(the_mean_of_equal_values_is_exactly_that_value),
        cmocka_unit_test(sorting_handles_ties_infinities_and_no_values),
        cmocka_unit_test(added_spreads_give_welchs_test),
        cmocka_unit_test(pooled_spreads_give_students_test),
        cmocka_unit_test(t_tails_match_scipy),
        cmocka_unit_test(t_quantiles_match_scipy_far_into_the_tail),
        cmocka_unit_test(chi_squared_quantiles_match_scipy),
        cmocka_unit_test(the_sign_test_matches_scipy),
        cmocka_unit_test(no_degrees_of_freedom_give_nan_and_do_not_abort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
