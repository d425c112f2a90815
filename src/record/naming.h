/* Names for the rows of table-like files. A field with one value throughout each run is context.
 * The others tell rows apart, and follow the test in the name: tg128_tps[n_depth=4096]. So names
 * depend on all the runs that are compared, and a run with extra rows still lines up. */
#pragma once

#include "record/run.h"

typedef struct RaNaming RaNaming;

/* The runs must outlive the result. */
RaNaming *ra_naming_new(const RaRun *const *runs, guint count);
void ra_naming_free(RaNaming *naming);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaNaming, ra_naming_free)

/* Whether the field is part of names in `table`, or in any table when that is NULL. */
bool ra_naming_shows(const RaNaming *naming, const char *table, const char *key);

/* The caller frees the name. It always starts with the quantity's test. */
char *ra_naming_name(const RaNaming *naming, const RaQuantity *quantity);
