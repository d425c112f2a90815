/* What a policy asks of one quantity. */
#pragma once

#include "base/json/json.h"
#include "record/names/quantity_info.h"

#define RA_DEFAULT_TOLERANCE 0.02

typedef enum { RA_UNSET, RA_NO, RA_YES } RaSwitch;

/* In a rule, what is not set is NaN, NULL or zero. Once resolved, every figure is set. */
typedef struct {
    double relative; /* a fraction of the scale. Either tolerance suffices */
    double absolute;
    double min; /* hard bounds on the value itself */
    double max;
    RaSwitch exact;
    RaSwitch ignore;
    RaSwitch advisory;
    RaClass declared;
    RaBetter better;
    const char *reference; /* borrowed from the policy */
} RaCriteria;

/* The terms where no policy says anything. */
RaCriteria ra_criteria_default(void);

/* Reads the terms in `object`, which may also have the keys in `other_keys`, but no more. */
bool ra_criteria_read(const cJSON *object, const char *const *other_keys, RaCriteria *terms,
                      GError **error) RA_MUST_CHECK;

/* Overrides `terms` with what `rule` sets. "exact": false goes back to `defaults`. */
void ra_criteria_apply(RaCriteria *terms, const RaCriteria *rule, const RaCriteria *defaults);

/* Whether `rule` can fail a quantity that `defaults` would pass. */
bool ra_criteria_are_stricter(const RaCriteria *rule, const RaCriteria *defaults);

/* Reads "2%" or "0.02". A bare number from 1 up is refused, since it could mean either. */
bool ra_fraction_parse(const char *text, double *fraction, GError **error) RA_MUST_CHECK;
bool ra_fraction_read(const cJSON *node, double *fraction, GError **error) RA_MUST_CHECK;
