/* The "quantities" and "rows" of a run record, which say what plain numbers cannot: a result's
 * unit, direction, spreads, items and row. */
#pragma once

#include "formats/generic/results.h"

/* The record's described names, as a table of RaDeclared that borrows from `record`. */
GHashTable *ra_descriptions_read(const cJSON *record, RaRun *run, GError **error) RA_MUST_CHECK;

/* Gives each quantity that the results turned out to hold what its description says. */
bool ra_descriptions_apply(GHashTable *declared, RaRun *run, GError **error) RA_MUST_CHECK;

/* Reads a round's own "quantities": the spread of launches whose samples were not kept. */
bool ra_descriptions_apply_to_round(const RaResultsTarget *round, const cJSON *descriptions,
                                    GError **error) RA_MUST_CHECK;

/* The description of `quantity`, which has no members if there is nothing to say. `key` is the last
 * key under which it is written, without its row's fields. */
cJSON *ra_description_write(const RaQuantity *quantity, const char *key);
cJSON *ra_description_write_within(RaWithin within);
cJSON *ra_description_write_row(const RaRow *row);

/* Adds a field to `object` under `key`, as the type that it was read as. */
void ra_description_add_field(cJSON *object, const char *key, const RaField *field);
