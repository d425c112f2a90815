#include "stats/distribution.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

/* GSL's default is to abort on a domain error. */
__attribute__((constructor)) static void return_nan_on_error(void)
{
    gsl_set_error_handler_off();
}

double ra_t_two_sided_p(double t, double df)
{
    if (isnan(t) || !(df > 0))
        return NAN;
    if (isinf(t))
        return 0;
    return 2 * (isinf(df) ? gsl_cdf_ugaussian_Q(fabs(t)) : gsl_cdf_tdist_Q(fabs(t), df));
}

/* GSL's inverse of the t distribution is inaccurate for a tiny alpha with few degrees of freedom,
 * which a multiple-testing correction needs. Its CDF is accurate there, so bisect on that. */
static double t_critical_by_bisection(double alpha, double df)
{
    double low = log(1e-9);
    double high = log(1e150);
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        if (ra_t_two_sided_p(exp(middle), df) > alpha)
            low = middle;
        else
            high = middle;
    }
    return exp(high);
}

double ra_t_critical(double alpha, double df)
{
    if (!(alpha > 0 && alpha < 1 && df > 0))
        return NAN;
    if (isinf(df))
        return gsl_cdf_ugaussian_Qinv(alpha / 2);
    double t = gsl_cdf_tdist_Qinv(alpha / 2, df);
    return fabs(ra_t_two_sided_p(t, df) / alpha - 1) < 1e-7 ? t
                                                            : t_critical_by_bisection(alpha, df);
}

double ra_chi_squared_quantile(double p, double df)
{
    if (!(p > 0 && p < 1 && df > 0))
        return NAN;
    if (df < 1e4)
        return gsl_cdf_chisq_Pinv(p, df);
    /* GSL fails to converge at large df, where the Wilson-Hilferty approximation is accurate to
     * 1e-7. */
    double variance = 2 / (9 * df);
    return df * pow(1 - variance + gsl_cdf_ugaussian_Pinv(p) * sqrt(variance), 3);
}

double ra_sign_test_p(unsigned positives, unsigned negatives)
{
    return fmin(1, 2 * gsl_cdf_binomial_P(MIN(positives, negatives), 0.5, positives + negatives));
}

void ra_wilson_interval(double share, double count, double *low, double *high)
{
    double z = ra_t_critical(0.05, INFINITY);
    double centre = share + z * z / (2 * count);
    double spread = z * sqrt(share * (1 - share) / count + z * z / (4 * count * count));
    *low = fmax((centre - spread) / (1 + z * z / count), 0);
    *high = fmin((centre + spread) / (1 + z * z / count), 1);
}
