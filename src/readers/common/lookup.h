/* Finding things in a producer's records. */
#pragma once

#include "formats/source.h"

/* The member at `path`, in which dots lead into inner objects, or NULL. */
const cJSON *ra_lookup(const cJSON *record, const char *path);

/* Whether `record` has all the members in the NULL-terminated list. */
bool ra_lookup_all(const cJSON *record, const char *const *names);

/* Whether `name` matches one of the space-separated globs. */
bool ra_lookup_globs(const char *globs, const char *name);

/* The members of an object by key, for lookups in constant time. Empty if it is no object. */
GHashTable *ra_lookup_index(const cJSON *object);

/* All the records of a table that must be gone through twice, as a list. */
cJSON *ra_lookup_records(RaSource *source, GError **error) RA_MUST_CHECK;
