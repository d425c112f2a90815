#include "stats/steps.h"

#include "stats/summary.h"

#include <math.h>

/* The gap that makes a step clear: in ranges of the values beside it, and in itself. */
#define CLEAR_GAP 3.0
#define MIN_CLEAR_GAP 0.05

#define MAX_AUTOCORRELATION 0.8

/* The median absolute difference of two normal values, in sd. */
#define MEDIAN_DIFFERENCE 0.954

enum {
    MAX_LAG = 4,
    MIN_STRETCH = 5,
    CLEAR_SIDE = 8, /* the values on each side that can show a step by themselves */
    MAX_VISITS = 8, /* of the values of two such stretches, to each other's level */
    MAX_LEVELS = 2000,
};

double ra_series_noise(const double *values, guint count)
{
    g_autofree double *differences = g_new(double, (gsize)MAX_LAG *count + 1);
    size_t found = 0;
    for (guint lag = 1; lag <= MAX_LAG; lag++)
        for (guint i = lag; i < count; i++)
            differences[found++] = fabs(values[i] - values[i - lag]);
    return fmax(ra_median(differences, found) / MEDIAN_DIFFERENCE, RA_MIN_NOISE);
}

double ra_effective_sd(const double *residuals, guint count)
{
    double squares = 1e-20;
    double products = 0;
    for (guint i = 0; i < count; i++) {
        squares += residuals[i] * residuals[i];
        products += i > 0 ? residuals[i] * residuals[i - 1] : 0;
    }
    double rho = CLAMP(products / squares + 2.0 / count, 0, MAX_AUTOCORRELATION);
    return sqrt(squares / (count - 2) * (1 + rho) / (1 - rho));
}

/* A level that a stretch may have, with the cheapest split so far that ends on it. */
typedef struct {
    double level;
    double cost;
    guint start; /* of that split's last stretch */
} Candidate;

/* Levels that are a small part of the noise apart fit alike, so only some of the values are tried.
 * That keeps the time linear in the length of the series. */
static GArray *choose_candidates(const double *values, guint count, double noise)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    ra_sort(sorted, count);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    double previous = -INFINITY;
    for (guint i = 0; i < count; i += 1 + count / MAX_LEVELS) {
        if (sorted[i] - previous < noise / 8)
            continue;
        previous = sorted[i];
        g_array_append_val(candidates, ((Candidate){.level = previous}));
    }
    return candidates;
}

/* The split with the least loss plus penalties. */
static GArray *split(const double *values, guint count, double noise)
{
    g_autoptr(GArray) candidates = choose_candidates(values, count, noise);
    g_autofree guint *last_start = g_new0(guint, count); /* of the best split of values[0..i] */
    const double penalty = RA_CUT_PENALTY * log(count) * noise * noise;
    const double max_loss = RA_MAX_DEVIATION * RA_MAX_DEVIATION * noise * noise;
    double least = 0;
    for (guint i = 0; i < count; i++) {
        double cost_of_cut = least + penalty;
        least = INFINITY;
        for (guint j = 0; j < candidates->len; j++) {
            Candidate *candidate = &g_array_index(candidates, Candidate, j);
            if (cost_of_cut < candidate->cost)
                *candidate = (Candidate){candidate->level, cost_of_cut, i};
            double deviation = values[i] - candidate->level;
            candidate->cost += MIN(deviation * deviation, max_loss);
            if (candidate->cost < least) {
                least = candidate->cost;
                last_start[i] = candidate->start;
            }
        }
    }
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(bounds, count);
    for (guint end = count; end > 0; end = last_start[end - 1])
        g_array_prepend_val(bounds, last_start[end - 1]);
    return bounds;
}

/* Two neighbouring stretches: values[0..cut) and values[cut..count). */
typedef struct {
    const double *values;
    guint cut;
    guint count;
} Pair;

static Pair pair_at(const double *values, const GArray *bounds, guint index)
{
    const guint *bound = &g_array_index(bounds, guint, index);
    return (Pair){values + bound[-1], bound[0] - bound[-1], bound[1] - bound[-1]};
}

/* Whether the values next to the cut are far apart. Such a step stands even if one stretch was
 * briefly at the other's level, but not if the series keeps switching between the two. */
static gboolean is_clear(Pair pair)
{
    if (MIN(pair.cut, pair.count - pair.cut) < CLEAR_SIDE)
        return FALSE;
    double low[] = {INFINITY, INFINITY};
    double high[] = {-INFINITY, -INFINITY};
    for (guint i = pair.cut - CLEAR_SIDE; i < pair.cut + CLEAR_SIDE; i++) {
        guint side = i >= pair.cut;
        low[side] = fmin(low[side], pair.values[i]);
        high[side] = fmax(high[side], pair.values[i]);
    }
    double range = fmax(high[0] - low[0], high[1] - low[1]);
    if (fmax(low[1] - high[0], low[0] - high[1]) <= fmax(CLEAR_GAP * range, MIN_CLEAR_GAP))
        return FALSE;
    guint visits = 0;
    for (guint i = 0; i < pair.count; i++) {
        guint other = i < pair.cut;
        visits += pair.values[i] >= low[other] - range && pair.values[i] <= high[other] + range;
    }
    return visits <= MAX_VISITS;
}

/* A two-sample t statistic that discounts outliers and autocorrelation. */
static double t_statistic(Pair pair)
{
    guint later = pair.count - pair.cut;
    double before = ra_median(pair.values, pair.cut);
    double after = ra_median(pair.values + pair.cut, later);
    g_autofree double *clipped = g_new(double, pair.count);
    for (guint i = 0; i < pair.count; i++)
        clipped[i] = CLAMP(pair.values[i], MIN(before, after), MAX(before, after));
    const double means[] = {ra_mean(clipped, pair.cut), ra_mean(clipped + pair.cut, later)};
    for (guint i = 0; i < pair.count; i++)
        clipped[i] -= means[i >= pair.cut];
    double error = ra_effective_sd(clipped, pair.count) * sqrt(1.0 / pair.cut + 1.0 / later);
    return fabs(means[1] - means[0]) / error;
}

/* Of the cuts beside a stretch that is too short, those of the shortest go first. */
static double rate(Pair pair)
{
    guint shorter = MIN(pair.cut, pair.count - pair.cut);
    if (shorter < MIN_STRETCH)
        return shorter / 100.0;
    return is_clear(pair) ? INFINITY : t_statistic(pair);
}

/* The cut at which the values are nearest to the two medians. */
static guint best_cut(Pair pair)
{
    double before = ra_median(pair.values, pair.cut);
    double after = ra_median(pair.values + pair.cut, pair.count - pair.cut);
    guint best = pair.cut;
    double least = INFINITY;
    double distance = 0;
    for (guint cut = 1; cut < pair.count; cut++) {
        distance += fabs(pair.values[cut - 1] - before) - fabs(pair.values[cut - 1] - after);
        if (distance < least || (distance == least && cut == pair.cut)) {
            least = distance;
            best = cut;
        }
    }
    return best;
}

/* ratings[i] is for the cut at bounds[i]. The two ends are no cuts, and are rated infinite. */
static void rate_range(const double *values, const GArray *bounds, GArray *ratings, guint first,
                       guint last)
{
    for (guint i = first; i <= last && i < bounds->len; i++)
        g_array_index(ratings, double, i) =
            i == 0 || i + 1 == bounds->len ? INFINITY : rate(pair_at(values, bounds, i));
}

static guint weakest(const GArray *ratings)
{
    guint found = 0;
    for (guint i = 1; i < ratings->len; i++)
        if (g_array_index(ratings, double, i) < g_array_index(ratings, double, found))
            found = i;
    return found;
}

static void remove_weak_cuts(const double *values, GArray *bounds)
{
    g_autoptr(GArray) ratings = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(ratings, bounds->len);
    rate_range(values, bounds, ratings, 0, bounds->len);
    for (guint cut; g_array_index(ratings, double, cut = weakest(ratings)) < RA_MIN_RATING;) {
        g_array_remove_index(bounds, cut);
        g_array_remove_index(ratings, cut);
        for (guint i = MAX(cut - 1, 1); i <= cut && i + 1 < bounds->len; i++)
            g_array_index(bounds, guint, i) =
                g_array_index(bounds, guint, i - 1) + best_cut(pair_at(values, bounds, i));
        rate_range(values, bounds, ratings, MAX(cut, 2) - 2, cut + 1);
    }
}

GArray *ra_find_steps(const double *values, guint count, double noise)
{
    if (count < RA_MIN_VALUES_FOR_STEPS)
        return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), (guint[]){0, count},
                                   2);
    GArray *bounds = split(values, count, noise);
    remove_weak_cuts(values, bounds);
    return bounds;
}
