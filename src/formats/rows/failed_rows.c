#include "formats/rows/failed_rows.h"

#include "record/names/vocabulary.h"

static bool identifies_row(const RaInputColumn *column, G_GNUC_UNUSED const void *data)
{
    return (ra_column_is_label(column) || column->spare == RA_SPARE_NOTE) &&
           !ra_name_in(column->key, RA_NAMES_STATUS_KEY);
}

static RaFailure *failure_at(const RaSplitRecord *split, guint index)
{
    return &g_array_index(split->target->run->failures, RaFailure, split->first_failure + index);
}

/* A row that says "2 of 100 requests failed" has its own count, and its results stand. */
static bool failed_as_a_whole(const RaSplitRecord *split)
{
    for (guint i = 0; i < split->failure_count; i++)
        if (failure_at(split, i)->attempted == 0)
            return true;
    return false;
}

static char *row_identity(const RaColumnRoles *roles, const RaSplitRecord *split)
{
    return ra_columns_identity(roles, split->repeat.record->value, identifies_row, NULL);
}

static void label_failures(const RaSplitRecord *split)
{
    const RaRow row = {split->target->table, (RaField *)(void *)split->fields->data,
                       split->fields->len, 0};
    for (guint i = 0; row.field_count > 0 && i < split->failure_count; i++)
        ra_run_set_failed_row(split->target->run, split->first_failure + i, &row);
}

void ra_count_failed_rows(const RaColumnRoles *roles, GArray *splits)
{
    RaSplitRecord *all = (RaSplitRecord *)(void *)splits->data;
    guint failed = 0;
    for (guint i = 0; i < splits->len; i++) {
        label_failures(&all[i]);
        failed += failed_as_a_whole(&all[i]);
    }
    if (failed == 0 || failed == splits->len)
        return;

    g_autoptr(GHashTable) succeeded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < splits->len; i++)
        if (!failed_as_a_whole(&all[i]) && all[i].repeat.results->child)
            g_hash_table_add(succeeded, row_identity(roles, &all[i]));
    for (guint i = 0; i < splits->len; i++) {
        if (!failed_as_a_whole(&all[i]))
            continue;
        g_autofree char *identity = row_identity(roles, &all[i]);
        all[i].is_left_out = g_hash_table_contains(succeeded, identity);
        for (guint j = 0; j < all[i].failure_count; j++) {
            RaFailure *failure = failure_at(&all[i], j);
            if (failure->attempted == 0) {
                failure->failed = failed;
                failure->attempted = splits->len;
            }
        }
    }
}
