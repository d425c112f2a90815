/* Tails and quantiles. Arguments outside a distribution's domain give NaN; nothing aborts. */
#pragma once

/* P(|T| >= |t|) for Student's t. With infinite df, for the normal distribution. */
double ra_t_two_sided_p(double t, double df);

/* The t whose two-sided p is `alpha`. */
double ra_t_critical(double alpha, double df);

/* The x for which P(X <= x) = p. */
double ra_chi_squared_quantile(double p, double df);

/* The exact two-sided p of a split between two outcomes that are equally likely. */
double ra_sign_test_p(unsigned one_way, unsigned other_way);
