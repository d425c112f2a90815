/* A test of a record: an object of paths and what each must hold, or a list of such objects of
 * which one must be met.
 *
 * Text is a glob, or several joined by |; "*" is met by any value but null. A number must be equal.
 * true is met by anything but null, false, 0 and what is empty, and false by the rest. */
#pragma once

#include "description/path.h"

typedef struct RaCondition RaCondition;

RaCondition *ra_condition_parse(const cJSON *node, GError **error) RA_MUST_CHECK;
void ra_condition_free(RaCondition *condition);

bool ra_condition_is_met(const RaCondition *condition, const RaPlace *place);
