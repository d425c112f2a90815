/* A row of a results table, identified by its fields. */
#pragma once

#include "record/context.h"

#include <glib.h>

/* The run owns its rows. */
typedef struct {
    const char *table; /* such as "llama-bench"; rows are compared only within their table */
    RaField *fields;   /* sorted by key */
    guint field_count;
    guint index; /* in the run's list of rows */
} RaRow;

/* The row's field with this key, or NULL. */
static inline const RaField *ra_row_field(const RaRow *row, const char *key)
{
    for (guint i = 0; i < row->field_count; i++)
        if (g_str_equal(row->fields[i].key, key))
            return &row->fields[i];
    return NULL;
}
