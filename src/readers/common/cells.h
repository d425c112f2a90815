/* From the members of a producer's records to a run's context and rows. */
#pragma once

#include "readers/common/lookup.h"
#include "record/run.h"

/* A member of a record, and its key in the run. A table of these ends with an empty entry. */
typedef struct {
    const char *name; /* dots lead into inner objects */
    const char *key;
} RaMapping;

/* The entry for `name`, or NULL. */
const RaMapping *ra_mapping_find(const RaMapping *mappings, const char *name);

/* Fields on their way into a row or the context. A setting has one spelling whatever file it came
 * from, so 8, 8.0 and "8" are one value. Null and empty text set nothing. A local path under
 * "model." gives the model's name there, and its folder as a setting. */
typedef struct RaCells RaCells;

RaCells *ra_cells_new(RaRun *run);
void ra_cells_free(RaCells *cells);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCells, ra_cells_free)

/* These replace an earlier value. The key is `prefix` followed by `name`. */
void ra_cells_set(RaCells *cells, const char *prefix, const char *name, const cJSON *value);
void ra_cells_set_text(RaCells *cells, const char *prefix, const char *name, const char *text);
void ra_cells_map(RaCells *cells, const char *prefix, const RaMapping *mappings,
                  const cJSON *record);

const RaRow *ra_cells_to_row(const RaCells *cells, const char *table);
void ra_cells_to_context(const RaCells *cells);
