/* Cells of a CSV report. Each is followed by a comma. */
#pragma once

#include <glib.h>

void ra_csv_add_text(GString *out, const char *text);

/* A number that is not finite is an empty cell. */
void ra_csv_add_number(GString *out, double value, int digits);
