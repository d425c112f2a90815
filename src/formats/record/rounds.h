/* Reads the "rounds" of a record. */
#pragma once

#include "formats/generic/results.h"

/* Each entry becomes a launch. But if the entries differ in a label such as "backend", they are not
 * repeats, and are read as the rows of a table. */
bool ra_rounds_read(RaResultsTarget target, const cJSON *rounds, GError **error) RA_MUST_CHECK;
