#include "bundle/published/report.h"

#include <math.h>
#include <string.h>

static RaPublishedTable *new_table(void)
{
    RaPublishedTable *table = g_new(RaPublishedTable, 1);
    table->titles = g_ptr_array_new_with_free_func(g_free);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return table;
}

static void free_table(void *pointer)
{
    RaPublishedTable *table = pointer;
    g_ptr_array_unref(table->titles);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static void free_chart(void *pointer)
{
    RaPublishedChart *chart = pointer;
    free_table(chart->table);
    for (guint i = 0; i < chart->groups->len; i++)
        g_free(g_array_index(chart->groups, RaPublishedGroup, i).outcome);
    g_array_unref(chart->groups);
    g_ptr_array_unref(chart->legend);
    g_free(chart);
}

RaPublishedReport *ra_published_report_new(void)
{
    RaPublishedReport *report = g_new(RaPublishedReport, 1);
    *report = (RaPublishedReport){.decisions = g_ptr_array_new_with_free_func(g_free),
                                  .tables = g_ptr_array_new_with_free_func(free_table),
                                  .charts = g_ptr_array_new_with_free_func(free_chart),
                                  .default_relative = NAN,
                                  .default_absolute = NAN};
    return report;
}

void ra_published_report_free(RaPublishedReport *report)
{
    g_ptr_array_unref(report->decisions);
    g_free(report->title);
    g_ptr_array_unref(report->tables);
    g_ptr_array_unref(report->charts);
    g_free(report);
}

int ra_published_column(const RaPublishedTable *table, const char *title)
{
    guint index = 0;
    bool found = g_ptr_array_find_with_equal_func(table->titles, title, g_str_equal, &index);
    return found ? (int)index : -1;
}

RaPublishedTable *ra_published_add_table(RaPublishedReport *report)
{
    RaPublishedTable *table = new_table();
    g_ptr_array_add(report->tables, table);
    return table;
}

RaPublishedChart *ra_published_add_chart(RaPublishedReport *report)
{
    RaPublishedChart *chart = g_new(RaPublishedChart, 1);
    *chart = (RaPublishedChart){.table = new_table(),
                                .groups = g_array_new(FALSE, FALSE, sizeof(RaPublishedGroup)),
                                .legend = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(report->charts, chart);
    return chart;
}

GPtrArray *ra_published_add_row(RaPublishedTable *table)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(table->rows, row);
    return row;
}

void ra_published_add_decision(RaPublishedReport *report, const char *text)
{
    /* Keeps "pass" or "pass (observed)", and drops whatever follows. */
    size_t length = strcspn(text, " ");
    const char *closing = g_str_has_prefix(text + length, " (") ? strchr(text + length, ')') : NULL;
    if (closing)
        length = (size_t)(closing + 1 - text);
    g_ptr_array_add(report->decisions, g_strndup(text, length));
}
