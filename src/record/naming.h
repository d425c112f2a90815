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

/* Takes account of all the RaRow of one run, which must outlive `naming`. */
void ra_naming_add_rows(RaNaming *naming, const GPtrArray *rows);

/* Whether the field is part of names in `table`, or in any table when that is NULL. */
bool ra_naming_shows(const RaNaming *naming, const char *table, const char *key);
