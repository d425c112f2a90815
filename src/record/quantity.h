/* One measured quantity of one run. Four kinds of spread are treated separately: over items
 * (`stderr_`, `items`), within a launch (`within`), between launches (`launches`), and between
 * runs, which is computed only when runs are compared. */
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
    double value; /* the mean of the samples; not finite if any sample is not finite */
    RaWithin within;
    double *samples; /* `within.count` values, or NULL if the samples were not recorded */
} RaLaunch;

/* The result of one question or test case of a score. */
typedef struct {
    const char *id; /* the run owns the strings */
    double outcome; /* 1 for right and 0 for wrong, or a grade; the mean of several answers */
    guint answers;  /* how many answers the outcome is the mean of; 0 means one */
    /* Items with the same cluster, such as questions on one passage, tend to change together.
     * NULL for an item that stands alone. */
    const char *cluster;
    const char *question; /* a digest, to check that an id means the same in two runs; or NULL */
} RaItem;

typedef enum {
    RA_SUITE_TASK,
    RA_SUITE_SUBTOTAL, /* the mean of some of the suite's tasks */
    RA_SUITE_TOTAL,    /* the mean of all of them */
} RaSuiteRole;

/* The words in records, indexed by the enum and ended by NULL. */
extern const char *const ra_suite_role_words[];

/* A suite is a set of tasks that are judged together, such as MMLU's subjects. Scores are in one
 * suite if they have the same suite name, metric and arm. */
typedef struct {
    const char *name; /* owned by the run; NULL if the score is in no suite */
    RaSuiteRole role;
} RaSuitePlace;

/* The names of the two quantities from which a delta or ratio was computed. The run owns the
 * strings. */
typedef struct {
    RaDerivation derivation;
    const char *candidate;
    const char *reference;
} RaOrigin;

/* A number that is absent is NaN. */
typedef struct {
    RaKey key;
    const char *base_name; /* printed from the key: the name without the row's fields */
    RaQuantityInfo info;   /* only what the file states; see ra_infer_info() for the rest */

    bool recorded; /* the file gives `value`; otherwise it is the mean of the launches */
    double value;
    RaWithin within;  /* the spread of `value`, used if no launch has its own */
    GArray *launches; /* RaLaunch in order of round, or NULL */

    double stderr_;     /* the standard error over items */
    double interval[2]; /* a 95% interval that the file states */
    GArray *chunks; /* for a perplexity: a double for each chunk of text, its mean loss in nats; or
                       NULL */
    double passed;
    double total;
    GArray *items; /* RaItem, or NULL */
    RaSuitePlace suite;
    bool is_incidental; /* measured in passing, such as the time that a score's items took */

    RaOrigin *origin; /* NULL unless the file states it */
} RaQuantity;

void ra_quantity_free(RaQuantity *quantity);

void ra_quantity_set_value(RaQuantity *quantity, double value);

/* Adds a launch of `count` >= 1 samples. `round` must be later than the last launch's round. The
 * caller may set `within` on the returned launch, which is valid until the next call. */
RaLaunch *ra_quantity_add_launch(RaQuantity *quantity, guint round, const double *samples,
                                 guint count);

void ra_quantity_add_item(RaQuantity *quantity, RaItem item);

guint ra_quantity_launch_count(const RaQuantity *quantity);
const RaLaunch *ra_quantity_launch(const RaQuantity *quantity, guint index);

/* The round after the last launch's round, or 0 if there are no launches. */
guint ra_quantity_next_round(const RaQuantity *quantity);

/* A new array of doubles with the value of each launch, or with the recorded value if there are no
 * launches. */
GArray *ra_quantity_launch_values(const RaQuantity *quantity);

/* Whether the value and every launch are finite. */
bool ra_quantity_is_finite(const RaQuantity *quantity);

bool ra_quantity_launches_differ(const RaQuantity *quantity);

/* The spread within a launch, pooled over the launches. */
RaWithin ra_quantity_within(const RaQuantity *quantity);

/* Returns the mean of the samples and sets `within` to their spread. A non-finite sample makes the
 * mean of several samples NaN. */
double ra_samples_mean(const double *samples, guint count, RaWithin *within);

/* An iterator over the rounds in which two quantities both have a launch. Initialise it to zero. */
typedef struct {
    const RaLaunch *first;
    const RaLaunch *second;
    guint next_first;
    guint next_second;
} RaRoundPair;

/* Moves `pair` to the next shared round. Returns false when there are no more. */
bool ra_quantity_next_pair(const RaQuantity *first, const RaQuantity *second, RaRoundPair *pair);
