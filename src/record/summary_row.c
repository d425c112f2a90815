#include "record/summary_row.h"

#include <glib.h>

char *ra_summary_row_key(const char *label)
{
    /* A dot would nest the key in a record. */
    g_autofree char *name = g_strdelimit(g_strndup(*label ? label : "(no label)", 1000), ".", '_');
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_strconcat("details.summary_rows.", valid, NULL);
}
