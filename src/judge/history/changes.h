/* What happened in one series: its levels, steps, drifts and excursions. */
#pragma once

#include "judge/history/timeline.h"

typedef struct RaSeriesChanges RaSeriesChanges;

typedef enum {
    RA_CHANGE_STEP,
    RA_CHANGE_DRIFT,
    RA_CHANGE_EXCURSION, /* a few values in a row are far from their level */
    RA_CHANGE_KINDS
} RaChangeKind;

typedef struct {
    RaChangeKind kind;
    const RaSeriesChanges *owner;
    guint first; /* indices into the series' values. For a step, both are the first after it */
    guint last;
    double before; /* for an excursion: the level, and the median of its values */
    double after;
    bool is_accepted;
} RaChange;

/* A stretch of the series between two steps. */
typedef struct {
    guint first; /* indices into the series' values */
    guint last;
    double start; /* the two are equal unless it drifts */
    double end;
} RaLevel;

struct RaSeriesChanges {
    const RaSeries *series;
    const RaAlignedQuantity *quantity; /* gives its name, direction and tolerance */
    double noise;                      /* the sd between runs, as a fraction; NaN if unknown */
    GArray *levels;                    /* RaLevel, in order */
    GArray *changes;                   /* RaChange; those of each kind are in order */
};

RaSeriesChanges *ra_find_changes(const RaSeries *series, const RaAlignedQuantity *quantity);
void ra_series_changes_free(RaSeriesChanges *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSeriesChanges, ra_series_changes_free)

/* (after - before) / |before|, which is infinite for a change from zero. */
double ra_change_fraction(const RaChange *change);

/* That fraction, signed so that a loss is positive. With no known direction it is always so. */
double ra_change_loss(const RaChange *change);

/* Whether it is an excursion that the series ends in, and so may yet prove to be a step. */
bool ra_change_is_ongoing(const RaChange *change);

/* The level at the value with this index. */
double ra_level_at(const RaLevel *level, guint index);
