/* Collects fields from a result file's records, then stores them as a table row or as the run's
 * context. */
#pragma once

#include "readers/common/lookup.h"
#include "record/run.h"

/* Maps a member of a record to its key in the run. A table of mappings ends with an empty entry. */
typedef struct {
    const char *name; /* a dotted path, for members of nested objects */
    const char *key;
} RaMapping;

/* Returns the mapping for `name`, or NULL. */
const RaMapping *ra_mapping_find(const RaMapping *mappings, const char *name);

/* A set of fields by key. Values are normalised, so 8, 8.0 and "8" are equal whichever file they
 * came from. Null and empty text set nothing. A local path under "model." is split: the key gets
 * the model's name, and the folder becomes a setting. */
typedef struct RaFieldMap RaFieldMap;

RaFieldMap *ra_field_map_new(RaRun *run);
void ra_field_map_free(RaFieldMap *fields);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaFieldMap, ra_field_map_free)

/* Each of these replaces an earlier value of the key, which is `prefix` followed by `name`. */
void ra_field_map_set(RaFieldMap *fields, const char *prefix, const char *name, const cJSON *value);
void ra_field_map_set_text(RaFieldMap *fields, const char *prefix, const char *name,
                           const char *text);

/* Sets a field for each of `mappings` that `record` has a value for. */
void ra_field_map_set_from_record(RaFieldMap *fields, const char *prefix, const RaMapping *mappings,
                                  const cJSON *record);

/* Returns the row of `table` that has exactly these fields, adding it to the run if necessary. */
const RaRow *ra_field_map_to_row(const RaFieldMap *fields, const char *table);

/* Copies the fields into the run's context. */
void ra_field_map_to_context(const RaFieldMap *fields);
