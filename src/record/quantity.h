/* One measured thing in one run. The four kinds of spread are kept apart: over items (`stderr_`,
 * `items`), within a launch (`within`), between launches (`launches`), and between runs, which
 * only a comparison can show. */
#pragma once

#include "record/key.h"
#include "record/names/quantity_info.h"

#include <glib.h>

/* The spread of the samples that one launch took. */
typedef struct {
    double sd;   /* NaN when unknown */
    guint count; /* 0 when unknown */
} RaWithin;

typedef struct {
    guint round;
    double value; /* the mean of the samples; not finite if any of them is not */
    RaWithin within;
    double *samples; /* `within.count` of them, or NULL when they were not recorded */
} RaLaunch;

typedef struct {
    const char *id; /* owned by the run */
    double outcome; /* 1 and 0 for right and wrong */
} RaItem;

/* The quantities that a delta or ratio was taken from, by name. The run owns the names. */
typedef struct {
    RaDerivation derivation;
    const char *candidate;
    const char *reference;
} RaOrigin;

/* A figure that is absent is NaN. */
typedef struct {
    RaKey key;
    const char *base_name; /* printed from the key: the name without the row's fields */
    RaQuantityInfo info;   /* as far as the file states it */

    bool recorded; /* the file gives `value`; otherwise it is the mean of the launches */
    double value;
    RaWithin within;  /* of `value`, where no launch has a spread of its own */
    GArray *launches; /* RaLaunch in order of round, or NULL */

    double stderr_; /* over items */
    double passed;
    double total;
    GArray *items; /* RaItem, or NULL */

    RaOrigin *origin; /* NULL unless the file states it */
} RaQuantity;

void ra_quantity_free(RaQuantity *quantity);

void ra_quantity_set_value(RaQuantity *quantity, double value);

/* Adds a launch of `count` >= 1 samples, in a round later than the last. The result, on which a
 * reader may set `within`, is valid until the next call. */
RaLaunch *ra_quantity_add_launch(RaQuantity *quantity, guint round, const double *samples,
                                 guint count);

void ra_quantity_add_item(RaQuantity *quantity, RaItem item);

guint ra_quantity_launch_count(const RaQuantity *quantity);
const RaLaunch *ra_quantity_launch(const RaQuantity *quantity, guint index);

/* The round after that of its last launch, or 0. */
guint ra_quantity_next_round(const RaQuantity *quantity);

/* One value for each launch, or the one recorded value where there are no launches. */
GArray *ra_quantity_launch_values(const RaQuantity *quantity);

/* Whether the value and every launch are finite. */
bool ra_quantity_is_finite(const RaQuantity *quantity);

bool ra_quantity_launches_differ(const RaQuantity *quantity);

/* The spread within a launch, pooled over the launches. */
RaWithin ra_quantity_within(const RaQuantity *quantity);

/* Summarises samples. A non-finite sample makes the mean NaN. */
double ra_samples_mean(const double *samples, guint count, RaWithin *within);

/* Walks the rounds that two quantities both have. Start from zeros. */
typedef struct {
    const RaLaunch *first;
    const RaLaunch *second;
    guint next_first;
    guint next_second;
} RaRoundPair;

bool ra_quantity_next_pair(const RaQuantity *first, const RaQuantity *second, RaRoundPair *pair);
