#include "stats/stretches.h"

#include "stats/steps.h"
#include "stats/summary.h"

#include <gsl/gsl_fit.h>
#include <math.h>

/* In sd. The ends of a fitted line are uncertain, so a smaller jump there is no step. */
#define MIN_STEP_BESIDE_DRIFT 1.5

/* A step can be traced to its cause, so a line replaces one only if it fits this much better. */
#define DRIFT_MARGIN 6.0

enum { MIN_DRIFT_LENGTH = 20 };

typedef struct {
    const double *values;
    const double *clipped; /* with outliers moved close to their stretch's median */
    const double *indices;
    double noise;
    double min_drift;
} Series;

typedef struct {
    RaStretch stretch;
    double loss; /* the sum of squared residuals, in units of the noise */
} Fit;

double ra_stretch_level(const RaStretch *stretch, guint index)
{
    if (!ra_stretch_drifts(stretch))
        return stretch->first;
    double share = (double)(index - stretch->start) / (stretch->end - 1 - stretch->start);
    return stretch->first + share * (stretch->last - stretch->first);
}

static Fit fit_level(const Series *series, guint start, guint end)
{
    double median = ra_median(series->values + start, end - start);
    double sd = end - start > 1 ? ra_sd(series->clipped + start, end - start) / series->noise : 0;
    return (Fit){{start, end, median, median, false}, sd * sd * (end - start - 1)};
}

static Fit fit_line(const Series *series, guint start, guint end)
{
    double first = 0;
    double slope = 0;
    double covariances[3];
    double squares = 0;
    gsl_fit_linear(series->indices, 1, series->clipped + start, 1, end - start, &first, &slope,
                   &covariances[0], &covariances[1], &covariances[2], &squares);
    return (Fit){{start, end, first, first + slope * (end - 1 - start), false},
                 squares / (series->noise * series->noise)};
}

/* Whether the line is long and steep enough, and more than the wandering of correlated noise. */
static bool is_drift(const Series *series, const RaStretch *line)
{
    guint count = line->end - line->start;
    double change = fabs(line->last - line->first);
    if (count < MIN_DRIFT_LENGTH || change < series->min_drift)
        return false;
    g_autofree double *residuals = g_new(double, count);
    for (guint i = line->start; i < line->end; i++)
        residuals[i - line->start] = series->clipped[i] - ra_stretch_level(line, i);
    return change >= RA_MIN_RATING * ra_effective_sd(residuals, count) * sqrt(12.0 / count);
}

/* The end of the longest run of stretches from `first` that one drift fits better than their own
 * levels do, or `first` if there is none. */
static guint extend_drift(const Series *series, const GArray *levels, guint first, RaStretch *drift)
{
    /* One step is as simple as a slope. Each further step costs what it had to save. */
    const double cost_of_step =
        RA_CUT_PENALTY * log(g_array_index(levels, Fit, levels->len - 1).stretch.end);
    const Fit *fits = &g_array_index(levels, Fit, 0);
    guint found = first;
    double loss_of_levels = 0;
    double best_saving = 0;
    for (guint last = first; last < levels->len; last++) {
        loss_of_levels += fits[last].loss + (last > first + 1 ? cost_of_step
                                             : last > first   ? -DRIFT_MARGIN
                                                              : 0);
        if (last > first + 1 && (fits[last].stretch.first > fits[last - 1].stretch.first) !=
                                    (fits[first + 1].stretch.first > fits[first].stretch.first))
            break;
        if (fits[last].stretch.end - fits[first].stretch.start < MIN_DRIFT_LENGTH)
            continue;
        Fit line = fit_line(series, fits[first].stretch.start, fits[last].stretch.end);
        if (loss_of_levels - line.loss > best_saving && is_drift(series, &line.stretch)) {
            best_saving = loss_of_levels - line.loss;
            *drift = line.stretch;
            found = last + 1;
        }
    }
    return found;
}

GArray *ra_find_stretches(const double *values, guint count, double noise, double min_drift)
{
    g_autoptr(GArray) bounds = ra_find_steps(values, count, noise);
    g_autofree double *clipped = g_new(double, count);
    g_autofree double *indices = g_new(double, count);
    const Series series = {values, clipped, indices, noise, min_drift};
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Fit));
    for (guint i = 0; i + 1 < bounds->len; i++) {
        const guint *bound = &g_array_index(bounds, guint, i);
        double median = ra_median(values + bound[0], bound[1] - bound[0]);
        for (guint j = bound[0]; j < bound[1]; j++) {
            indices[j] = j;
            clipped[j] = CLAMP(values[j], median - RA_MAX_DEVIATION * noise,
                               median + RA_MAX_DEVIATION * noise);
        }
        Fit level = fit_level(&series, bound[0], bound[1]);
        g_array_append_val(levels, level);
    }
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(RaStretch));
    for (guint i = 0; i < levels->len;) {
        RaStretch stretch = g_array_index(levels, Fit, i).stretch;
        guint end = extend_drift(&series, levels, i, &stretch);
        const RaStretch *previous =
            stretches->len > 0 ? &g_array_index(stretches, RaStretch, stretches->len - 1) : NULL;
        stretch.is_continuous =
            previous && (ra_stretch_drifts(previous) || ra_stretch_drifts(&stretch)) &&
            fabs(stretch.first - previous->last) < MIN_STEP_BESIDE_DRIFT * noise;
        g_array_append_val(stretches, stretch);
        i = MAX(end, i + 1);
    }
    return stretches;
}
