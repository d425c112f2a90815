/* Finds the quantities that were measured at three or more values of a numeric setting. */
#pragma once

#include "judge/compare/comparison.h"

typedef struct {
    double setting;
    const RaComparedQuantity *quantity;
} RaSweepStep;

typedef struct {
    char *name;          /* the quantities' short name without the setting */
    const char *setting; /* the field */
    GArray *steps;       /* RaSweepStep, by rising setting */
} RaSweep;

/* A new array of RaSweep. */
GPtrArray *ra_find_sweeps(const RaComparison *comparison);

RaSweepStep ra_sweep_step(const RaSweep *sweep, guint index);

/* The sweep with the most steps among those that have `quantity`, or NULL. */
const RaSweep *ra_sweep_of(const GPtrArray *sweeps, const RaComparedQuantity *quantity);
