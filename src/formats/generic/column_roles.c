#include "formats/generic/column_roles.h"

#include "base/number.h"
#include "formats/fields.h"
#include "formats/summary_fields.h"
#include "formats/syntax/table.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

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

/* The member of `parent` whose key comes first in the list, or NULL. */
static RaInputColumn *find_any_member(const RaInputColumn *parent, RaNameListId keys)
{
    RaInputColumn *found = NULL;
    for (const char *const *key = ra_name_list_words(keys); *key && !found; key++)
        found = ra_column_member(parent, *key);
    return found;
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

bool ra_cell_is_summary_label(const cJSON *cell)
{
    return cJSON_IsString(cell) && ra_name_in(cell->valuestring, RA_NAMES_SUMMARY_ROW_LABEL);
}

/* How many cells of a column are of each type. Missing values are not counted. */
typedef struct {
    guint numbers;
    guint plain_numbers; /* numbers that are finite and have no unit */
    guint round_numbers; /* integers, or at most two significant digits, like most settings */
    guint powers_of_two;
    guint texts;
    guint texts_with_digit_first;
    guint timestamps;
    guint tables; /* lists of objects or of lists */
} CellCounts;

static void count_cell(CellCounts *counts, const char *key, const cJSON *cell)
{
    RaParsedValue parsed;
    double plain = NAN;
    if (ra_parsed_value_is_missing(cell) ||
        (ra_name_in(key, RA_NAMES_INDEX_COLUMN) && ra_cell_is_summary_label(cell)) ||
        (cJSON_IsString(cell) && !*cell->valuestring))
        return;
    counts->timestamps += ra_parsed_value_is_timestamp(key, cell);
    if (!ra_parsed_value_read(key, cell, &parsed)) {
        counts->texts++;
        counts->texts_with_digit_first +=
            g_ascii_isdigit(cell->valuestring[strspn(cell->valuestring, "(-~<> ")]);
        return;
    }
    counts->numbers++;
    int exponent = 0;
    counts->powers_of_two += frexp(parsed.value, &exponent) == 0.5;
    /* 007 is a label, and so is a number with more digits than a double can store. */
    const char *text = cJSON_IsString(cell) ? cell->valuestring : "";
    counts->plain_numbers += ra_json_number(cell, &plain) && fabs(plain) < 1e15 &&
                             !(text[0] == '0' && g_ascii_isdigit(text[1]));
    bool all_round_so_far = counts->round_numbers + 1 == counts->numbers;
    counts->round_numbers += all_round_so_far && (parsed.value == floor(parsed.value) ||
                                                  ra_number_digits(parsed.value) <= 2);
}

/* A list counts as its first element. */
static CellCounts count_cells(const RaInputColumn *column)
{
    CellCounts counts = {0};
    for (guint i = 0; i < column->cells->len; i++) {
        const cJSON *cell = column->cells->pdata[i];
        const cJSON *sample = cJSON_IsArray(cell) ? cell->child : cell;
        if (cJSON_IsObject(sample) || cJSON_IsArray(sample))
            counts.tables++;
        else if (sample)
            count_cell(&counts, column->key, sample);
    }
    return counts;
}

static RaKind kind_of(const RaInputColumn *column)
{
    const char *path[] = {column->parent->key, column->key, NULL};
    return ra_infer_info(path, (RaQuantityInfo){0}).kind;
}

/* A "fullname" column already contains the "name" and "params" columns. */
static bool is_redundant(const RaInputColumn *column)
{
    return ra_column_member(column->parent, "fullname") &&
           ra_name_in(column->key, RA_NAMES_IN_FULLNAME_COLUMN);
}

/* A column "n" is a problem size, unless it is beside a value whose samples it counts. */
static bool is_label(const RaInputColumn *column)
{
    if (g_str_equal(column->key, "n"))
        return !find_any_member(column->parent, RA_NAMES_SAMPLED_COLUMN);
    return ra_name_in(column->key, RA_NAMES_LABEL_COLUMN) ||
           ra_name_in(column->key, RA_NAMES_ID_COLUMN);
}

/* Sets `role` and returns true if the column's name decides its role. */
static bool role_by_name(const RaInputColumn *column, const CellCounts *counts, RaColumnRole *role)
{
    if (ra_name_in(column->key, RA_NAMES_INDEX_COLUMN)) {
        /* A "run" column with cells such as base and head is a label, not an index. */
        *role = counts->texts > counts->timestamps ? RA_COLUMN_KEY : RA_COLUMN_INDEX;
        return true;
    }
    RaRole field_role = ra_context_role(column->key);
    bool is_never_result = ra_context_is_never_result(column->key);
    bool is_incidental = field_role == RA_ROLE_INCIDENTAL;
    if (is_incidental ? is_never_result || counts->numbers == 0 : is_redundant(column)) {
        *role = RA_COLUMN_IGNORED;
        return true;
    }
    /* A name such as "gpu" or "dataset" makes a key, unless it also names a numeric metric. */
    bool is_known_field = !is_incidental && field_role != RA_ROLE_SETTING;
    bool is_metric = counts->numbers > 0 && ra_infer_kind(column->key);
    *role = RA_COLUMN_KEY;
    return is_never_result || is_label(column) || (is_known_field && !is_metric);
}

static RaColumnRole role_by_cells(const RaInputColumn *column, const CellCounts *counts)
{
    RaKind kind = kind_of(column);
    guint filled_count = counts->numbers + counts->texts + counts->tables;
    bool is_time_of_day =
        g_str_equal(column->key, "time") && counts->numbers == 0 && counts->texts > 0;
    if (is_time_of_day || (counts->timestamps > 0 && counts->timestamps == filled_count))
        return RA_COLUMN_IGNORED;
    if (column->in_section)
        return RA_COLUMN_KEY;
    if (filled_count == 0)
        return kind || g_str_equal(column->key, "value") ? RA_COLUMN_RESULT : RA_COLUMN_IGNORED;
    if (counts->numbers == 0 && counts->texts > 0 && ra_member_is_summary_field(column->key) &&
        !g_str_equal(column->key, "n"))
        return RA_COLUMN_IGNORED;
    /* A column of results stays one even if a few cells are text. Reading such a cell is then an
     * error, which is safer than treating the results as labels. */
    bool is_measurement =
        ra_infer_kind(column->key) && kind != RA_KIND_SIZE
            ? counts->numbers + counts->texts_with_digit_first > 0
            : counts->numbers > 0 && counts->texts_with_digit_first == counts->texts;
    return is_measurement || counts->numbers + counts->tables > counts->texts ? RA_COLUMN_RESULT
                                                                              : RA_COLUMN_KEY;
}

/* Whether a column of results has only values that are typical of a setting. */
static bool may_be_setting(const RaInputColumn *column, const CellCounts *counts)
{
    if (counts->numbers == 0 || ra_member_is_summary_field(column->key) ||
        ra_name_in(column->key, RA_NAMES_OUTCOME_COLUMN))
        return false;
    RaKind kind = kind_of(column);
    if (kind == RA_KIND_MEMORY || kind == RA_KIND_COUNT)
        return counts->powers_of_two == counts->numbers;
    return (!kind || kind == RA_KIND_SIZE) && counts->round_numbers == counts->numbers;
}

static bool is_within(const RaInputColumn *column, const RaInputColumn *outer)
{
    while (column && column != outer)
        column = column->parent;
    return column != NULL;
}

static void assign_role(const RaColumnRoles *roles, RaInputColumn *column)
{
    column->in_section |= column->parent->in_section;
    CellCounts counts = count_cells(column);
    if (counts.tables > 0 || !role_by_name(column, &counts, &column->role))
        column->role = role_by_cells(column, &counts);
    RaRole field_role = ra_context_role(column->key);
    /* Version 1.10 is not version 1.1. */
    column->is_numeric = counts.texts == 0 && counts.plain_numbers == counts.numbers &&
                         field_role != RA_ROLE_SOFTWARE && field_role != RA_ROLE_MODEL;
    if (column->role != RA_COLUMN_RESULT)
        return;
    column->may_be_setting = may_be_setting(column, &counts);
    /* If the records have a "results" object, only the columns inside it are results. */
    if (roles->results && !is_within(column, roles->results))
        column->role = column->may_be_setting ? RA_COLUMN_KEY : RA_COLUMN_IGNORED;
    else if (roles->results)
        column->may_be_setting = false;
}

/* A long table has one row for each quantity, with columns for its name and its value. */
static void detect_long_table(const RaColumnRoles *roles)
{
    RaInputColumn *value = ra_column_member(roles->root, "value");
    if (!value || value->members || roles->results)
        return;
    for (const char *const *key = ra_name_list_words(RA_NAMES_METRIC_COLUMN); *key; key++) {
        RaInputColumn *metric = ra_column_member(roles->root, *key);
        if (!metric || metric->role != RA_COLUMN_KEY || metric->is_numeric)
            continue;
        metric->role = RA_COLUMN_METRIC;
        value->role = RA_COLUMN_RESULT;
        RaInputColumn *unit = find_any_member(roles->root, RA_NAMES_UNIT_COLUMN);
        if (unit)
            unit->role = RA_COLUMN_UNIT;
        return;
    }
}

/* Whether the column is text that differs in every row, such as a model's answer. As a key it would
 * stop repeats from being grouped. */
static bool is_free_text(const RaInputColumn *column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < column->cells->len; i++) {
        char *text = cJSON_GetStringValue(column->cells->pdata[i]);
        if (!text || !g_hash_table_add(seen, text))
            return false;
    }
    return column->cells->len > 1 && !column->is_numeric && !column->in_section &&
           !ra_name_in(column->key, RA_NAMES_LABEL_COLUMN) &&
           !ra_context_is_never_result(column->key) &&
           ra_context_role(column->key) == RA_ROLE_SETTING;
}

static RaInputColumn *find_by_name(const RaColumnRoles *roles, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *key = ra_table_key(valid);
    for (guint i = 0; i < roles->all->len; i++) {
        RaInputColumn *column = roles->all->pdata[i];
        if (column->cells->len > 0 &&
            (g_str_equal(column->name, name) || g_str_equal(column->name, key)))
            return column;
    }
    return NULL;
}

/* Applies --key. A run may have several tables, so a table with none of the named columns is left
 * unchanged. */
static bool apply_keys(const RaColumnRoles *roles, char **keys, GError **error)
{
    const char *missing = NULL;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (char **key = keys; *key; key++) {
        RaInputColumn *column = find_by_name(roles, *key);
        if (column)
            g_ptr_array_add(named, column);
        else if (!g_str_equal(*key, "none"))
            missing = *key;
    }
    if (missing)
        return named->len == 0 || ra_fail(error, "--key %s: there is no such column", missing);
    for (guint i = 0; i < roles->all->len; i++) {
        RaInputColumn *column = roles->all->pdata[i];
        column->may_be_setting = false;
        if (g_ptr_array_find(named, column, NULL))
            column->role = column->role == RA_COLUMN_METRIC ? RA_COLUMN_METRIC : RA_COLUMN_KEY;
        else if (column->role == RA_COLUMN_KEY && is_free_text(column))
            column->role = RA_COLUMN_IGNORED;
    }
    return true;
}

RaColumnRoles *ra_column_roles_new(const GArray *records, char **keys, GError **error)
{
    g_autoptr(RaColumnRoles) roles = g_new(RaColumnRoles, 1);
    *roles =
        (RaColumnRoles){new_column(NULL, ""), g_ptr_array_new_with_free_func(free_column), NULL};
    for (guint i = 0; i < records->len; i++)
        if (!add_members(roles, roles->root, g_array_index(records, RaLocatedValue, i).value,
                         error))
            return NULL;
    const RaInputColumn *results = ra_column_member(roles->root, "results");
    roles->results = results && results->members ? results : NULL;

    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < roles->all->len; i++) {
        RaInputColumn *column = roles->all->pdata[i];
        assign_role(roles, column);
        if (column->cells->len > 0 && !g_hash_table_add(names, column->name)) {
            ra_fail(error, "two columns are named \"%s\"", column->name);
            return NULL;
        }
    }
    detect_long_table(roles);
    return !keys || apply_keys(roles, keys, error) ? g_steal_pointer(&roles) : NULL;
}
