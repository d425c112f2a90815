#include "report/csv.h"

#include "base/text.h"

#include <csv.h>
#include <math.h>
#include <string.h>

/* A spreadsheet runs a cell that starts like a formula, and converts one that looks like a number
 * or a date. An apostrophe in front keeps either as text. */
static bool would_be_interpreted(const char *text)
{
    const char *start = text + strspn(text, " ");
    return *start &&
           (strchr("=+-@", *start) || start[strspn(start, "0123456789eE+-/:.,% ")] == '\0');
}

void ra_csv_add_text(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(would_be_interpreted(text) ? "'" : "");
    ra_text_append_visible(cell, text);
    if (!strpbrk(cell->str, ",;\" ")) {
        g_string_append_printf(out, "%s,", cell->str);
        return;
    }
    size_t start = out->len;
    size_t length = csv_write(NULL, 0, cell->str, cell->len);
    g_string_set_size(out, start + length);
    csv_write(out->str + start, length, cell->str, cell->len);
    g_string_append_c(out, ',');
}

void ra_csv_add_number(GString *out, double value, int digits)
{
    if (isfinite(value))
        g_string_append_printf(out, "%.*g", digits, value + 0.0);
    g_string_append_c(out, ',');
}
