#include "formats/generic/rows.h"

#include "base/json/print.h"
#include "base/number.h"
#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/generic/column_roles.h"
#include "formats/value.h"

#include <math.h>
#include <string.h>

/* One record, split into fields and results by the roles of its columns. */
typedef struct {
    const RaRowsTarget *target;
    char *place;
    GArray *fields; /* RaField */
    const char *metric;
    bool is_summary; /* a row such as "Total", which is not a repeat */
    RaRepeat repeat;
} SplitRecord;

static void clear_repeat(void *pointer)
{
    RaRepeat *repeat = pointer;
    cJSON_Delete(repeat->results);
    g_free(repeat->text);
}

static void clear_split_record(SplitRecord *split)
{
    clear_repeat(&split->repeat);
    g_array_unref(split->fields);
    g_free(split->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SplitRecord, clear_split_record)

/* A trimmed copy in Unicode NFC that the run owns. macOS writes é as two code points. */
static const char *normalised_text(RaRun *run, const char *text)
{
    g_autofree char *copy =
        g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    copy = copy ? copy : g_strdup(text);
    return ra_run_intern(run, g_strstrip(copy));
}

static void add_field(SplitRecord *split, const RaInputColumn *column, const cJSON *cell)
{
    const RaRowsTarget *target = split->target;
    /* A nested table's name is added so that its columns cannot clash with the outer row's. */
    g_autofree char *key = target->parent
                               ? g_strconcat("settings.", target->table, ".", column->name, NULL)
                               : g_strconcat("settings.", column->name, NULL);
    double number = NAN;
    bool truth = false;
    RaField field = {ra_run_intern(target->run, key), NULL, true};
    if (ra_parsed_value_boolean(cell, &truth))
        field.value = truth ? "true" : "false";
    else if (column->is_numeric && ra_json_number(cell, &number))
        field.value = ra_run_intern(target->run, ra_number_exact(number).text);
    else if (cJSON_IsString(cell))
        field = (RaField){field.key, normalised_text(target->run, cell->valuestring), false};
    else
        field = ra_field_from_json(target->run, key, cell);
    if (*field.value && !cJSON_IsNull(cell))
        g_array_append_val(split->fields, field);
}

static void add_cell(SplitRecord *split, const RaInputColumn *column, cJSON *cell, cJSON *results)
{
    RaRun *run = split->target->run;
    bool is_empty = cJSON_IsString(cell) && !*cell->valuestring;
    double index = NAN;
    if (is_empty)
        return;
    split->is_summary |=
        ra_cell_is_summary_label(cell) &&
        (column->role == RA_COLUMN_INDEX ||
         (column->role == RA_COLUMN_IGNORED && ra_context_is_never_result(column->key)));
    if (column->role == RA_COLUMN_RESULT)
        cJSON_AddItemReferenceToObject(results, cell->string, cell);
    else if (column->role == RA_COLUMN_KEY)
        add_field(split, column, cell);
    else if (column->role == RA_COLUMN_METRIC)
        split->metric = normalised_text(run, ra_field_from_json(run, "", cell).value);
    else if (column->role == RA_COLUMN_UNIT)
        split->repeat.unit = cJSON_GetStringValue(cell);
    else if (column->role == RA_COLUMN_INDEX && ra_json_number(cell, &index) && fabs(index) < 1e15)
        split->repeat.index += index;
}

/* Adds the fields of `object` to `split`, and returns its results with their original nesting. */
static cJSON *split_object(SplitRecord *split, const RaInputColumn *parent, const cJSON *object)
{
    cJSON *results = cJSON_CreateObject();
    for (cJSON *member = object->child; member; member = member->next) {
        const RaInputColumn *column = ra_column_member(parent, member->string);
        if (!parent->in_section)
            ra_failures_detect(split->target->run, split->place, member);
        if (cJSON_IsObject(member))
            ra_json_add_if_not_empty(results, member->string, split_object(split, column, member));
        else
            add_cell(split, column, member, results);
    }
    return results;
}

/* For a long table: in the row for the metric tps, "value" becomes tps and "stddev" becomes
 * tps_stddev. Frees `results`. */
static cJSON *rename_after_metric(const char *metric, cJSON *results)
{
    cJSON *named = cJSON_CreateObject();
    while (results->child) {
        cJSON *member = cJSON_DetachItemViaPointer(results, results->child);
        g_autofree char *key = g_str_equal(member->string, "value")
                                   ? g_strdup(metric)
                                   : g_strconcat(metric, "_", member->string, NULL);
        cJSON_AddItemToObject(named, key, member);
    }
    cJSON_Delete(results);
    return named;
}

static SplitRecord split_record(const RaRowsTarget *target, const RaColumnRoles *roles,
                                const RaLocatedValue *record)
{
    g_autofree char *where = ra_located_place(record);
    SplitRecord split = {.target = target,
                         .place = g_strconcat(target->table, where, NULL),
                         .fields = g_array_new(FALSE, FALSE, sizeof(RaField)),
                         .repeat.record = record};
    if (target->parent)
        g_array_append_vals(split.fields, target->parent->fields, target->parent->field_count);
    cJSON *results = split_object(&split, roles->root, record->value);
    if (roles->results && cJSON_IsObject(ra_json_get(results, "results"))) {
        g_autoptr(cJSON) outer = results;
        results = cJSON_DetachItemFromObjectCaseSensitive(outer, "results");
    }
    split.repeat.results = split.metric ? rename_after_metric(split.metric, results) : results;
    return split;
}

static void free_group(void *group)
{
    g_array_unref(((RaRowGroup *)group)->repeats);
    g_free(group);
}

static guint hash_group(const void *pointer)
{
    const RaRowGroup *group = pointer;
    return g_direct_hash(group->row) * 31 + g_direct_hash(group->metric);
}

static gboolean same_group(const void *left, const void *right)
{
    const RaRowGroup *a = left;
    const RaRowGroup *b = right;
    return a->row == b->row && a->metric == b->metric;
}

typedef struct {
    const RaRowsTarget *target;
    const RaColumnRoles *roles;
    GPtrArray *groups;
    GHashTable *group_set;
    GHashTable *row_keys; /* the set of field keys in all groups */
} Grouping;

static void add_to_group(Grouping *grouping, SplitRecord *split)
{
    const RaRowsTarget *target = grouping->target;
    const RaField *fields = (RaField *)(void *)split->fields->data;
    guint count = split->fields->len;
    RaRowGroup wanted = {count ? ra_run_row(target->run, target->table, fields, count) : NULL,
                         split->metric, grouping->roles->results != NULL, NULL};
    RaRowGroup *group = g_hash_table_lookup(grouping->group_set, &wanted);
    if (!group) {
        group = g_memdup2(&wanted, sizeof wanted);
        group->repeats = g_array_new(FALSE, FALSE, sizeof(RaRepeat));
        g_array_set_clear_func(group->repeats, clear_repeat);
        g_hash_table_add(grouping->group_set, group);
        g_ptr_array_add(grouping->groups, group);
        for (guint i = 0; i < count; i++)
            g_hash_table_add(grouping->row_keys, (char *)fields[i].key);
    }
    g_array_append_val(group->repeats, split->repeat);
    split->repeat.results = NULL;
}

/* A record with no results is a failed row. But if it has fields that no other row has, it is
 * context, like the first line of many logs. */
static void add_record_without_results(const Grouping *grouping, const RaLocatedValue *record)
{
    RaRun *run = grouping->target->run;
    guint failures = run->failures->len;
    g_auto(SplitRecord) split = split_record(grouping->target, grouping->roles, record);
    bool reports_failure = run->failures->len > failures;
    /* Splitting this record the first time already added its failures. */
    g_array_set_size(run->failures, failures);

    bool is_context = false;
    for (guint i = 0; i < split.fields->len; i++) {
        RaField field = g_array_index(split.fields, RaField, i);
        if (g_hash_table_contains(grouping->row_keys, field.key))
            continue;
        const RaField *earlier = ra_run_field(run, field.key);
        if (!earlier || strcmp(field.value, earlier->value) < 0)
            ra_run_set_field(run, field);
        is_context = true;
    }
    if (!is_context && !reports_failure &&
        (split.fields->len > 0 || split.repeat.index || split.metric))
        ra_run_add_failure(
            run, (RaFailure){.measurement = split.place, .reason = "the row has no results"});
}

/* The first column that may be a setting and in which `object` differs from an earlier repeat, or
 * NULL. `earlier` maps each column to its cell in the previous repeat. */
static const RaInputColumn *find_ambiguous_column(const RaInputColumn *parent, const cJSON *object,
                                                  GHashTable *earlier)
{
    const RaInputColumn *ambiguous = NULL;
    for (cJSON *cell = object->child; cell && !ambiguous; cell = cell->next) {
        RaInputColumn *column = ra_column_member(parent, cell->string);
        if (cJSON_IsObject(cell)) {
            ambiguous = find_ambiguous_column(column, cell, earlier);
        } else if (column->may_be_setting && !ra_parsed_value_is_missing(cell)) {
            const cJSON *other = g_hash_table_lookup(earlier, column);
            ambiguous = other && !cJSON_Compare(other, cell, true) ? column : NULL;
            g_hash_table_insert(earlier, column, cell);
        }
    }
    return ambiguous;
}

/* Fails if the repeats might be the steps of a sweep, because averaging those would hide a change
 * in one step. */
static bool check_repeats(const RaColumnRoles *roles, const GArray *repeats, GError **error)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < repeats->len; i++) {
        const RaLocatedValue *record = g_array_index(repeats, RaRepeat, i).record;
        const RaInputColumn *ambiguous = find_ambiguous_column(roles->root, record->value, earlier);
        if (!ambiguous)
            continue;
        ra_fail(error,
                "rows with the same labels differ in \"%s\", which could be a setting or a result. "
                "Name the columns that identify a row with --key COLUMN, or give --key none if the "
                "rows are repeats",
                ambiguous->name);
        return ra_located_fail(record, error);
    }
    return true;
}

static int compare_indices(const void *left, const void *right)
{
    const RaRepeat *a = left;
    const RaRepeat *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static int compare_repeats(const void *left, const void *right)
{
    int order = compare_indices(left, right);
    return order ? order : strcmp(((const RaRepeat *)left)->text, ((const RaRepeat *)right)->text);
}

/* Floating-point sums depend on their order, so sorting makes the mean independent of the order of
 * rows in the file. */
static void sort_repeats(GArray *repeats)
{
    g_array_sort(repeats, compare_indices);
    RaRepeat *all = (RaRepeat *)(void *)repeats->data;
    for (guint i = 0; i < repeats->len; i++)
        if ((i > 0 && all[i - 1].index == all[i].index) ||
            (i + 1 < repeats->len && all[i + 1].index == all[i].index))
            all[i].text = ra_json_canonical(all[i].results);
    g_array_sort(repeats, compare_repeats);
}

GPtrArray *ra_rows_group(const RaRowsTarget *target, const GArray *records, GError **error)
{
    g_autoptr(RaColumnRoles) roles = ra_column_roles_new(records, target->keys, error);
    if (!roles)
        return NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) group_set = g_hash_table_new(hash_group, same_group);
    g_autoptr(GHashTable) row_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) without_results = g_ptr_array_new();
    Grouping grouping = {target, roles, groups, group_set, row_keys};
    for (guint i = 0; i < records->len; i++) {
        const RaLocatedValue *record = &g_array_index(records, RaLocatedValue, i);
        g_auto(SplitRecord) split = split_record(target, roles, record);
        if (split.fields->len > RA_MAX_ROW_FIELDS) {
            ra_fail(error, "more labels in a row than the limit of %d", RA_MAX_ROW_FIELDS);
            return NULL;
        }
        if (split.is_summary)
            continue;
        if (split.repeat.results->child)
            add_to_group(&grouping, &split);
        else
            g_ptr_array_add(without_results, (RaLocatedValue *)record);
    }
    for (guint i = 0; groups->len > 0 && i < without_results->len; i++)
        add_record_without_results(&grouping, without_results->pdata[i]);
    for (guint i = 0; i < groups->len; i++) {
        GArray *repeats = ((RaRowGroup *)groups->pdata[i])->repeats;
        if (repeats->len < 2)
            continue;
        if (!check_repeats(roles, repeats, error))
            return NULL;
        sort_repeats(repeats);
    }
    return g_steal_pointer(&groups);
}
