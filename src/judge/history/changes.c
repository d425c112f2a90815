#include "judge/history/changes.h"

#include "judge/history/scale.h"
#include "stats/steps.h"
#include "stats/stretches.h"

#include <math.h>

/* How many sd from its level a value must be to count as an excursion. */
#define EXCURSION_DEVIATION 5.0

/* A step is placed to within this many values of the run that the user accepted. */
enum { ACCEPTANCE_SLACK = 2 };

double ra_change_fraction(const RaChange *change)
{
    return change->after == change->before
               ? 0
               : (change->after / 2 - change->before / 2) / fabs(change->before) * 2;
}

double ra_change_loss(const RaChange *change)
{
    return ra_worsening(change->owner->quantity->info.better, ra_change_fraction(change));
}

bool ra_change_is_ongoing(const RaChange *change)
{
    return change->kind == RA_CHANGE_EXCURSION &&
           change->last + 1 == change->owner->series->values->len;
}

double ra_level_at(const RaLevel *level, guint index)
{
    if (level->start == level->end)
        return level->start;
    double share = (double)(index - level->first) / (level->last - level->first);
    return level->start > 0 && level->end > 0
               ? pow(level->start, 1 - share) * pow(level->end, share)
               : level->start * (1 - share) + level->end * share;
}

static void add_change(RaSeriesChanges *owner, RaChange change)
{
    const RaSeries *series = owner->series;
    change.owner = owner;
    /* Accepting a run accepts a drift that led up to it, and a change that began just before. */
    guint first = change.kind == RA_CHANGE_DRIFT ? change.last : change.first;
    guint slack = change.kind == RA_CHANGE_EXCURSION ? 0 : ACCEPTANCE_SLACK;
    for (guint i = MAX(first, slack) - slack; i <= change.last + slack && i < series->values->len;
         i++)
        change.is_accepted |= ra_series_at(series, i)->is_accepted;
    g_array_append_val(owner->changes, change);
}

static void add_level(RaSeriesChanges *owner, RaScale scale, const RaStretch *stretch)
{
    RaLevel level = {.first = stretch->start, .last = stretch->end - 1};
    level.start = level.end = ra_series_median(owner->series, stretch->start, stretch->end);
    if (ra_stretch_drifts(stretch)) {
        level.start = ra_scale_value(scale, stretch->first);
        level.end = ra_scale_value(scale, stretch->last);
    }
    GArray *levels = owner->levels;
    double before = levels->len > 0 ? g_array_index(levels, RaLevel, levels->len - 1).end : NAN;
    if (levels->len > 0 && !stretch->is_continuous && before != level.start)
        add_change(owner, (RaChange){.kind = RA_CHANGE_STEP,
                                     .first = level.first,
                                     .last = level.first,
                                     .before = before,
                                     .after = level.start});
    if (ra_stretch_drifts(stretch))
        add_change(owner, (RaChange){.kind = RA_CHANGE_DRIFT,
                                     .first = level.first,
                                     .last = level.last,
                                     .before = level.start,
                                     .after = level.end});
    g_array_append_val(levels, level);
}

/* 1 or -1 if the value is too far above or below its level, and otherwise 0. */
static int side_of(const double *positions, const RaStretch *stretch, guint index, double threshold)
{
    double deviation = positions[index] - ra_stretch_level(stretch, index);
    return (deviation > threshold) - (deviation < -threshold);
}

static void add_excursions(RaSeriesChanges *owner, const double *positions,
                           const RaStretch *stretch, double threshold)
{
    const RaLevel *level = &g_array_index(owner->levels, RaLevel, owner->levels->len - 1);
    for (guint first = stretch->start, end; first < stretch->end; first = end) {
        int side = side_of(positions, stretch, first, threshold);
        end = first + 1;
        while (end < stretch->end && side_of(positions, stretch, end, threshold) == side)
            end++;
        if (side != 0)
            add_change(owner, (RaChange){.kind = RA_CHANGE_EXCURSION,
                                         .first = first,
                                         .last = end - 1,
                                         .before = ra_level_at(level, first),
                                         .after = ra_series_median(owner->series, first, end)});
    }
}

RaSeriesChanges *ra_find_changes(const RaSeries *series, const RaAlignedQuantity *quantity)
{
    guint count = series->values->len;
    RaScale scale = ra_scale_of(series, 0);
    g_autofree double *positions = g_new(double, count);
    for (guint i = 0; i < count; i++)
        positions[i] = ra_scale_position(scale, ra_series_at(series, i)->value);
    double noise = ra_series_noise(positions, count);
    bool is_long_enough = count >= RA_MIN_VALUES_FOR_STEPS;
    RaSeriesChanges *found = g_new(RaSeriesChanges, 1);
    *found = (RaSeriesChanges){
        .series = series,
        .quantity = quantity,
        .noise = !is_long_enough || !scale.is_logarithmic ? NAN
                 : noise > RA_MIN_NOISE                   ? noise
                                                          : 0,
        .levels = g_array_new(FALSE, FALSE, sizeof(RaLevel)),
        .changes = g_array_new(FALSE, FALSE, sizeof(RaChange)),
    };
    double tolerance = quantity->criteria.relative;
    g_autoptr(GArray) stretches = ra_find_stretches(positions, count, noise, tolerance);
    for (guint i = 0; i < stretches->len; i++) {
        const RaStretch *stretch = &g_array_index(stretches, RaStretch, i);
        add_level(found, scale, stretch);
        if (is_long_enough)
            add_excursions(found, positions, stretch, fmax(EXCURSION_DEVIATION * noise, tolerance));
    }
    return found;
}

void ra_series_changes_free(RaSeriesChanges *changes)
{
    g_array_unref(changes->levels);
    g_array_unref(changes->changes);
    g_free(changes);
}
