#pragma once

#include "record/context.h"

#include <glib.h>

/* The fields that identify one row of a table-like file. The run owns it. */
typedef struct {
    const char *table; /* rows need differ only within their table, such as "llama-bench" */
    RaField *fields;   /* sorted by key */
    guint field_count;
    guint index; /* in the run's list of rows */
} RaRow;
