/* Tail probabilities and quantiles. An argument outside a distribution's domain gives NaN. */
#pragma once

/* P(|T| >= |t|) for Student's t. Infinite df gives the normal distribution. */
double ra_t_two_sided_p(double t, double df);

/* The critical value of t whose two-sided p-value is `alpha`. */
double ra_t_critical(double alpha, double df);

/* The x for which P(X <= x) = p. */
double ra_chi_squared_quantile(double p, double df);

/* The exact two-sided p-value of the sign test, given how often each sign occurred. */
double ra_sign_test_p(unsigned positives, unsigned negatives);

/* Wilson's 95% interval for a share of `count` trials. */
void ra_wilson_interval(double share, double count, double *low, double *high);
