/* Labels results with the text that names their system: the value of a field, or a file's name.
 * What is labelled is a "unit": a RaRow, or a RaPart for the results that are in no row. */
#pragma once

#include "formats/merge/part.h"

/* The name by which --by means the files' names. */
#define RA_BY_FILE "file"

typedef struct {
    char *text;
    char *name; /* without the words that the other labels have too */
    GPtrArray *units;
} RaLabel;

/* The labels of files that measure the same things and name their systems in the same way. */
typedef struct {
    char *source;      /* the names of the fields, with commas between them; or RA_BY_FILE */
    GPtrArray *labels; /* RaLabel */
} RaLabelSet;

void ra_label_set_free(RaLabelSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaLabelSet, ra_label_set_free)

/* The functions below take an array of RaPart. */

/* Labels the units that have one of the fields in `source`. Appends the parts that have none to
 * `others`. */
RaLabelSet *ra_labels_from_fields(const GPtrArray *parts, const char *source, GPtrArray *others);

/* `keeps_settings` is as for ra_paths_name_files(). */
RaLabelSet *ra_labels_from_files(const GPtrArray *parts, bool keeps_settings);

/* The source made of those among the NULL-terminated `names` that tell results apart, or NULL. With
 * `combines`, it may have several fields. The caller frees it. */
char *ra_labels_choose_source(const GPtrArray *parts, const char *const *names, bool combines);

/* A new sorted array of the names of the fields that have several values. It owns them. */
GPtrArray *ra_labels_varying_fields(const GPtrArray *parts);

/* A new array of the part's units. */
GPtrArray *ra_labels_units(const RaPart *part);

/* The field of `row`, or else of the run, whose key ends in `name`. `row` may be NULL. */
const RaField *ra_labels_field(const RaRun *run, const RaRow *row, const char *name);
