/* Decides which fields of a table row appear in quantity names, as n_depth does in
 * tg128_tps[n_depth=4096]. A field appears if it varies between the rows of any run; otherwise it
 * is context. Names therefore depend on all the runs that are compared, so that a run with extra
 * rows still aligns with the others. */
#pragma once

#include "record/row.h"

typedef struct RaNaming RaNaming;

RaNaming *ra_naming_new(void);
void ra_naming_free(RaNaming *naming);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaNaming, ra_naming_free)

/* Adds all the rows (RaRow) of one run. The rows must outlive `naming`. */
void ra_naming_add_rows(RaNaming *naming, const GPtrArray *rows);

/* Whether the field `key` appears in the names from `table`, or from any table if `table` is NULL.
 */
bool ra_naming_shows(const RaNaming *naming, const char *table, const char *key);
