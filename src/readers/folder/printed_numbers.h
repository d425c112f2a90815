/* Finds results in text that was written for people, which has no reader. */
#pragma once

#include "record/names/quantity_info.h"

#include <glib.h>
#include <stdbool.h>

/* Only this much of a text is searched. */
#define RA_PRINTED_BYTES (1 << 16)

/* Whether a kind of quantity is measured, and is hardly ever a setting. */
bool ra_kind_is_measured(RaKind kind);

/* Counts of the numbers in a text, other than those that follow the name of a setting. */
typedef struct {
    guint lines;
    guint metrics;           /* after the name of a metric, as in "accuracy: 0.8" or <f1>0.7</f1> */
    guint named_fractions;   /* not whole, and after any name */
    guint long_fractions;    /* those with more digits than people give to a setting */
    guint lines_of_measures; /* lines that end in a fraction, as the rows of a table do */
} RaNumberCounts;

RaNumberCounts ra_count_printed_numbers(const char *text);

/* A new array of doubles: the metrics and the fractions in `text`. It is empty for a long text. */
GArray *ra_printed_results(const char *text);

/* A new array of doubles: the numbers in a log that are results, and not reports of progress. */
GArray *ra_printed_log_results(const char *text);
