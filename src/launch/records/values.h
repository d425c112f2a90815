/* Copies one launch's result into the quantity of a record. */
#pragma once

#include "record/run.h"

/* Copies the result of a measurement that was launched once. With `keeps_repeats`, the repeats
 * within the launch become rounds, as they are when its file is judged. That is possible only in a
 * record that has no rounds of its own. */
bool ra_value_copy(RaRun *run, RaQuantity *quantity, const RaQuantity *from, bool keeps_repeats,
                   GError **error) RA_MUST_CHECK;

/* Adds the result of the launch in `round`, from 0. Repeats within the launch become samples. */
bool ra_value_add_round(RaRun *run, RaQuantity *quantity, const RaQuantity *from, guint round,
                        GError **error) RA_MUST_CHECK;
