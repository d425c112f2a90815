/* Reads and writes the "quantities" and "rows" members of a run record. They give the unit,
 * direction, spreads, items, arm and row of each result. */
#pragma once

#include "formats/generic/results.h"

/* Returns a new table from each name under "quantities" to its RaDeclared. The table borrows from
 * `record`. */
GHashTable *ra_descriptions_read(const cJSON *record, RaRun *run, GError **error) RA_MUST_CHECK;

/* Applies each description to its quantity. Call it after the results have been read. */
bool ra_descriptions_apply(GHashTable *declared, RaRun *run, GError **error) RA_MUST_CHECK;

/* Reads the "quantities" of one round, which give the spread of launches whose samples were not
 * recorded. */
bool ra_descriptions_apply_to_round(const RaResultsTarget *round, const cJSON *descriptions,
                                    GError **error) RA_MUST_CHECK;

/* The description of `quantity`, which may be an empty object. `key` is the last key under which
 * the quantity is written, without its arm or row fields. */
cJSON *ra_description_write(const RaQuantity *quantity, const char *key);
cJSON *ra_description_write_within(RaWithin within);
cJSON *ra_description_write_row(const RaRow *row);

/* Adds a field to `object` under `key`, with the JSON type that it was read as. */
void ra_description_add_field(cJSON *object, const char *key, const RaField *field);
