/* The context fields in which the runs differ. */
#include "report/pages/verdict/sections/sections.h"

#include <string.h>

enum { MAX_VALUE_LENGTH = 60 };

static size_t common_prefix_length(const char *const *values, guint count)
{
    size_t common = values[0] ? strlen(values[0]) : 0;
    for (guint i = 1; i < count; i++) {
        size_t same = 0;
        while (values[i] && same < common && values[i][same] == values[0][same])
            same++;
        common = same;
    }
    return common;
}

/* A long value, such as a command line, is cut to the part where the runs start to differ. */
static void add_value_cell(RaPageTable *table, const char *value, size_t common_bytes)
{
    glong length = value ? g_utf8_strlen(value, -1) : 0;
    if (length <= MAX_VALUE_LENGTH) {
        ra_add_cell(table, value ? value : "not recorded");
        return;
    }
    glong first_difference = g_utf8_strlen(value, (gssize)common_bytes);
    glong start = CLAMP(first_difference - MAX_VALUE_LENGTH / 4, 0, length - MAX_VALUE_LENGTH);
    glong end = start + MAX_VALUE_LENGTH;
    g_autofree char *part = g_utf8_substring(value, start, end);
    ra_add_cell_printf(table, "%s%s%s", start > 0 ? "…" : "", part, end < length ? "…" : "");
}

void ra_context_section(const RaVerdict *verdict, RaBlock *parent)
{
    if (verdict->differences->len == 0)
        return;
    ra_add_heading(parent, "Differences in context");
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"field", RA_LEFT}, {0}});
    for (guint run = 0; run < verdict->run_count; run++)
        ra_add_column(table, verdict->run_labels[run], RA_LEFT);
    ra_add_column(table, "must match", RA_LEFT);
    for (guint i = 0; i < verdict->differences->len; i++) {
        const RaDifference *difference = &g_array_index(verdict->differences, RaDifference, i);
        size_t common = common_prefix_length(difference->values, verdict->run_count);
        ra_add_cell(table, difference->key);
        for (guint run = 0; run < verdict->run_count; run++)
            add_value_cell(table, difference->values[run], common);
        ra_add_cell(table, difference->blocks ? "YES" : "no");
    }
}
