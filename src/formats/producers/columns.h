/* From a producer's records to a run's context and rows. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* A member of a record, and its key in the run. A table of these ends with an empty entry. */
typedef struct {
    const char *name; /* dots lead into inner objects */
    const char *key;
} RaColumn;

/* The entry for `name`, or NULL. */
const RaColumn *ra_column_find(const RaColumn *columns, const char *name);

/* The member that a column's name leads to, or NULL. */
const cJSON *ra_column_get(const cJSON *record, const char *name);

/* Whether `record` has all the members in the NULL-terminated list. */
bool ra_columns_present(const cJSON *record, const char *const *names);

/* Whether `name` matches one of the space-separated globs. */
bool ra_column_matches(const char *globs, const char *name);

/* The members of an object by key, for lookups in constant time. Empty if it is no object. */
GHashTable *ra_columns_index(const cJSON *object);

/* All the records of a table that must be gone through twice, as a list. */
cJSON *ra_columns_collect(RaSource *source, GError **error) RA_MUST_CHECK;

/* Fields on their way into a row or the context. A setting has one spelling whatever file it came
 * from, so 8, 8.0 and "8" are one value. Null and empty text set nothing. */
typedef struct RaCells RaCells;

RaCells *ra_cells_new(RaRun *run);
void ra_cells_free(RaCells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCells, ra_cells_free)

/* These replace an earlier value. The key is `prefix` followed by `name`. */
void ra_cells_set(RaCells *cells, const char *prefix, const char *name, const cJSON *value);
void ra_cells_set_text(RaCells *cells, const char *prefix, const char *name, const char *text);
void ra_cells_set_columns(RaCells *cells, const char *prefix, const RaColumn *columns,
                          const cJSON *record);

const RaRow *ra_cells_to_row(const RaCells *cells, const char *table);
void ra_cells_to_context(const RaCells *cells);
