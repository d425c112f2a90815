/* The typed identity of a quantity. Its name is printed from this key and is never parsed. */
#pragma once

#include "record/naming.h"

typedef struct {
    const char *const *path; /* the JSON keys under "results", without the arm; ended by NULL */
    const RaRow *row;        /* NULL outside a table */
    const char *arm;         /* NULL unless the record states one */
} RaKey;

/* Whether a quantity is measured, or is computed from two arms. */
typedef enum { RA_ORDINARY, RA_DELTA, RA_RATIO } RaDerivation;

/* The last element of the path: "ppl" for model.ppl_ARM. */
const char *ra_key_metric(const RaKey *key);

/* The name that reports and policies use. The arm goes before a unit suffix, and otherwise after
 * the metric: model.peak_rss_ARM_kib, model.tg128_tps_ARM[n_depth=4096]. With `naming` NULL, the
 * row's fields are left out. The caller frees the name. */
char *ra_key_name(const RaKey *key, const RaNaming *naming);

/* The metric of a quantity that compares two arms of `metric`: peak_rss_delta_kib, tg128_ratio.
 * `arm` names the candidate, and is NULL if there is only one. The caller frees the result. */
char *ra_derived_metric(const char *metric, const char *arm, RaDerivation derivation);
