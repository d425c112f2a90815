#include "formats/rows/columns.h"

#include "base/json/print.h"
#include "formats/fields.h"

static void free_column(void *pointer)
{
    RaInputColumn *column = pointer;
    g_clear_pointer(&column->members, g_hash_table_unref);
    g_ptr_array_unref(column->cells);
    g_free(column->name);
    g_free(column);
}

void ra_column_roles_free(RaColumnRoles *roles)
{
    g_ptr_array_unref(roles->all);
    free_column(roles->root);
    g_free(roles);
}

RaInputColumn *ra_column_member(const RaInputColumn *parent, const char *key)
{
    return parent->members ? g_hash_table_lookup(parent->members, key) : NULL;
}

static RaInputColumn *new_column(RaInputColumn *parent, const char *key)
{
    RaInputColumn *column = g_new(RaInputColumn, 1);
    bool is_nested = parent && parent->parent;
    *column = (RaInputColumn){.name = is_nested ? g_strconcat(parent->name, ".", key, NULL)
                                                : g_strdup(key),
                              .key = key,
                              .parent = parent,
                              .cells = g_ptr_array_new()};
    return column;
}

static bool add_members(RaColumnRoles *roles, RaInputColumn *parent, const cJSON *object,
                        GError **error)
{
    if (!parent->members)
        parent->members = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *member = object->child; member; member = member->next) {
        RaInputColumn *column = ra_column_member(parent, member->string);
        if (!column) {
            column = new_column(parent, member->string);
            g_ptr_array_add(roles->all, column);
            g_hash_table_insert(parent->members, member->string, column);
            if (!ra_run_check_name(column->name, error))
                return false;
        }
        if (!cJSON_IsObject(member)) {
            g_ptr_array_add(column->cells, member);
            continue;
        }
        column->in_section |= ra_fields_is_section(member);
        if (!add_members(roles, column, member, error))
            return false;
    }
    return true;
}

RaColumnRoles *ra_columns_collect(const GArray *records, GError **error)
{
    g_autoptr(RaColumnRoles) roles = g_new(RaColumnRoles, 1);
    *roles = (RaColumnRoles){.root = new_column(NULL, ""),
                             .all = g_ptr_array_new_with_free_func(free_column)};
    for (guint i = 0; i < records->len; i++)
        if (!add_members(roles, roles->root, g_array_index(records, RaLocatedValue, i).value,
                         error))
            return NULL;
    return g_steal_pointer(&roles);
}

const cJSON *ra_column_cell(const RaInputColumn *column, const cJSON *record)
{
    return column->parent ? ra_json_get(ra_column_cell(column->parent, record), column->key)
                          : record;
}

bool ra_column_holds_plain_numbers(const RaInputColumn *column, RaCellCounts counts)
{
    RaRole role = ra_context_role(column->key);
    /* Version 1.10 is not version 1.1. */
    return counts.texts == 0 && counts.plain_numbers == counts.numbers &&
           role != RA_ROLE_SOFTWARE && role != RA_ROLE_MODEL;
}

bool ra_column_is_label(const RaInputColumn *column)
{
    return column->role == RA_COLUMN_KEY || column->role == RA_COLUMN_METRIC;
}

static void append_cells(GString *text, const RaInputColumn *parent, const cJSON *object,
                         RaColumnFilter *filter, const void *data)
{
    g_autoptr(GPtrArray) cells = ra_json_sorted_members(object);
    for (guint i = 0; i < cells->len; i++) {
        const cJSON *cell = cells->pdata[i];
        const RaInputColumn *column = ra_column_member(parent, cell->string);
        if (cJSON_IsObject(cell)) {
            append_cells(text, column, cell, filter, data);
        } else if (filter(column, data)) {
            g_autofree char *json = ra_json_canonical(cell);
            g_string_append_printf(text, "%s=%s\n", column->name, json);
        }
    }
}

char *ra_columns_identity(const RaColumnRoles *roles, const cJSON *record, RaColumnFilter *filter,
                          const void *data)
{
    GString *text = g_string_new(NULL);
    append_cells(text, roles->root, record, filter, data);
    return g_string_free(text, FALSE);
}
