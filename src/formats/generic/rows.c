#include "formats/generic/rows.h"

#include "base/json/print.h"
#include "base/number.h"
#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/generic/column_roles.h"
#include "formats/value.h"

#include <math.h>
#include <string.h>

/* One record, taken apart by the roles of its columns. */
typedef struct {
    const RaRowsTarget *target;
    char *place;
    GArray *fields; /* RaField */
    const char *metric;
    bool is_summary; /* "Total" stands where its index or date would, so it is no repeat */
    RaReading reading;
} Parts;

static void clear_reading(void *pointer)
{
    RaReading *reading = pointer;
    cJSON_Delete(reading->results);
    g_free(reading->text);
}

static void clear_parts(Parts *parts)
{
    clear_reading(&parts->reading);
    g_array_unref(parts->fields);
    g_free(parts->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, clear_parts)

/* macOS writes é as two characters. */
static const char *keep_trimmed(RaRun *run, const char *text)
{
    g_autofree char *copy =
        g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    copy = copy ? copy : g_strdup(text);
    return ra_run_keep(run, g_strstrip(copy));
}

static void add_field(Parts *parts, const RaSurveyColumn *column, const cJSON *cell)
{
    const RaRowsTarget *target = parts->target;
    /* The table's name keeps its columns apart from those of the row that holds it. */
    g_autofree char *key = target->parent
                               ? g_strconcat("settings.", target->table, ".", column->name, NULL)
                               : g_strconcat("settings.", column->name, NULL);
    double number = NAN;
    bool truth = false;
    RaField field = {ra_run_keep(target->run, key), NULL, true};
    if (ra_parsed_value_truth(cell, &truth))
        field.value = truth ? "true" : "false";
    else if (column->is_numeric && ra_json_number(cell, &number))
        field.value = ra_run_keep(target->run, ra_number_exact(number).text);
    else if (cJSON_IsString(cell))
        field = (RaField){field.key, keep_trimmed(target->run, cell->valuestring), false};
    else
        field = ra_field_from_json(target->run, key, cell);
    if (*field.value && !cJSON_IsNull(cell))
        g_array_append_val(parts->fields, field);
}

static void take_cell(Parts *parts, const RaSurveyColumn *column, cJSON *cell, cJSON *results)
{
    RaRun *run = parts->target->run;
    bool is_empty = cJSON_IsString(cell) && !*cell->valuestring;
    double index = NAN;
    if (is_empty)
        return;
    parts->is_summary |=
        ra_survey_is_summary(cell) &&
        (column->role == RA_COLUMN_INDEX ||
         (column->role == RA_COLUMN_IGNORED && ra_context_names_setting(column->key)));
    if (column->role == RA_COLUMN_RESULT)
        cJSON_AddItemReferenceToObject(results, cell->string, cell);
    else if (column->role == RA_COLUMN_KEY)
        add_field(parts, column, cell);
    else if (column->role == RA_COLUMN_METRIC)
        parts->metric = keep_trimmed(run, ra_field_from_json(run, "", cell).value);
    else if (column->role == RA_COLUMN_UNIT)
        parts->reading.unit = cJSON_GetStringValue(cell);
    else if (column->role == RA_COLUMN_INDEX && ra_json_number(cell, &index) && fabs(index) < 1e15)
        parts->reading.index += index;
}

/* Returns the results among the members of `object`, nested as they were. */
static cJSON *take_apart(Parts *parts, const RaSurveyColumn *parent, const cJSON *object)
{
    cJSON *results = cJSON_CreateObject();
    for (cJSON *member = object->child; member; member = member->next) {
        const RaSurveyColumn *column = ra_survey_member(parent, member->string);
        if (!parent->in_section)
            ra_failures_notice(parts->target->run, parts->place, member);
        if (cJSON_IsObject(member))
            ra_json_add_filled(results, member->string, take_apart(parts, column, member));
        else
            take_cell(parts, column, member, results);
    }
    return results;
}

/* In the row of tps, "value" becomes tps and "stddev" becomes tps_stddev. */
static cJSON *named_after(const char *metric, cJSON *results)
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

static Parts parts_of(const RaRowsTarget *target, const RaColumnRoles *survey,
                      const RaPlaced *record)
{
    g_autofree char *where = ra_placed_where(record);
    Parts parts = {.target = target,
                   .place = g_strconcat(target->table, where, NULL),
                   .fields = g_array_new(FALSE, FALSE, sizeof(RaField)),
                   .reading.record = record};
    if (target->parent)
        g_array_append_vals(parts.fields, target->parent->fields, target->parent->field_count);
    cJSON *results = take_apart(&parts, survey->root, record->value);
    if (survey->results && cJSON_IsObject(ra_json_get(results, "results"))) {
        g_autoptr(cJSON) outer = results;
        results = cJSON_DetachItemFromObjectCaseSensitive(outer, "results");
    }
    parts.reading.results = parts.metric ? named_after(parts.metric, results) : results;
    return parts;
}

static void free_group(void *group)
{
    g_array_unref(((RaRowGroup *)group)->readings);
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
    const RaColumnRoles *survey;
    GPtrArray *groups;
    GHashTable *group_set;
    GHashTable *row_keys; /* of the fields of all groups */
} Grouping;

static void add_to_group(Grouping *grouping, Parts *parts)
{
    const RaRowsTarget *target = grouping->target;
    const RaField *fields = (RaField *)(void *)parts->fields->data;
    guint count = parts->fields->len;
    RaRowGroup wanted = {count ? ra_run_row(target->run, target->table, fields, count) : NULL,
                         parts->metric, grouping->survey->results != NULL, NULL};
    RaRowGroup *group = g_hash_table_lookup(grouping->group_set, &wanted);
    if (!group) {
        group = g_memdup2(&wanted, sizeof wanted);
        group->readings = g_array_new(FALSE, FALSE, sizeof(RaReading));
        g_array_set_clear_func(group->readings, clear_reading);
        g_hash_table_add(grouping->group_set, group);
        g_ptr_array_add(grouping->groups, group);
        for (guint i = 0; i < count; i++)
            g_hash_table_add(grouping->row_keys, (char *)fields[i].key);
    }
    g_array_append_val(group->readings, parts->reading);
    parts->reading.results = NULL;
}

/* A record with no figures is a row that measured nothing, or, if it has fields that no row has,
 * a line of context such as logs start with. */
static void take_empty_record(const Grouping *grouping, const RaPlaced *record)
{
    RaRun *run = grouping->target->run;
    guint failures = run->failures->len;
    g_auto(Parts) parts = parts_of(grouping->target, grouping->survey, record);
    bool told_of_failure = run->failures->len > failures;
    g_array_set_size(run->failures, failures); /* the first pass has added them */

    bool is_context = false;
    for (guint i = 0; i < parts.fields->len; i++) {
        RaField field = g_array_index(parts.fields, RaField, i);
        if (g_hash_table_contains(grouping->row_keys, field.key))
            continue;
        const RaField *earlier = ra_run_field(run, field.key);
        if (!earlier || strcmp(field.value, earlier->value) < 0)
            ra_run_set_field(run, field);
        is_context = true;
    }
    if (!is_context && !told_of_failure &&
        (parts.fields->len > 0 || parts.reading.index || parts.metric))
        ra_run_add_failure(
            run, (RaFailure){.measurement = parts.place, .reason = "the row has no figures"});
}

/* The first column that may be a setting and in which `object` differs from an earlier repeat.
 * `earlier` has their cells, by column. */
static const RaSurveyColumn *find_doubt(const RaSurveyColumn *parent, const cJSON *object,
                                        GHashTable *earlier)
{
    const RaSurveyColumn *doubt = NULL;
    for (cJSON *cell = object->child; cell && !doubt; cell = cell->next) {
        RaSurveyColumn *column = ra_survey_member(parent, cell->string);
        if (cJSON_IsObject(cell)) {
            doubt = find_doubt(column, cell, earlier);
        } else if (column->may_be_setting && !ra_parsed_value_is_missing(cell)) {
            const cJSON *other = g_hash_table_lookup(earlier, column);
            doubt = other && !cJSON_Compare(other, cell, true) ? column : NULL;
            g_hash_table_insert(earlier, column, cell);
        }
    }
    return doubt;
}

/* Averaging the rows of a sweep would hide a change in any one of them. */
static bool check_repeats(const RaColumnRoles *survey, const GArray *readings, GError **error)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < readings->len; i++) {
        const RaPlaced *record = g_array_index(readings, RaReading, i).record;
        const RaSurveyColumn *doubt = find_doubt(survey->root, record->value, earlier);
        if (!doubt)
            continue;
        ra_fail(error,
                "rows with the same labels differ in \"%s\", which could be a setting or a result. "
                "Name the columns that identify a row with --key COLUMN, or give --key none if the "
                "rows are repeats",
                doubt->name);
        return ra_placed_fail(record, error);
    }
    return true;
}

static int compare_indices(const void *left, const void *right)
{
    const RaReading *a = left;
    const RaReading *b = right;
    return (a->index > b->index) - (a->index < b->index);
}

static int compare_readings(const void *left, const void *right)
{
    int order = compare_indices(left, right);
    return order ? order
                 : strcmp(((const RaReading *)left)->text, ((const RaReading *)right)->text);
}

/* The last digit of a mean depends on the order of its terms. */
static void sort_repeats(GArray *readings)
{
    g_array_sort(readings, compare_indices);
    RaReading *all = (RaReading *)(void *)readings->data;
    for (guint i = 0; i < readings->len; i++)
        if ((i > 0 && all[i - 1].index == all[i].index) ||
            (i + 1 < readings->len && all[i + 1].index == all[i].index))
            all[i].text = ra_json_canonical(all[i].results);
    g_array_sort(readings, compare_readings);
}

GPtrArray *ra_rows_group(const RaRowsTarget *target, const GArray *records, GError **error)
{
    g_autoptr(RaColumnRoles) survey = ra_survey_new(records, target->keys, error);
    if (!survey)
        return NULL;
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) group_set = g_hash_table_new(hash_group, same_group);
    g_autoptr(GHashTable) row_keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) empty = g_ptr_array_new();
    Grouping grouping = {target, survey, groups, group_set, row_keys};
    for (guint i = 0; i < records->len; i++) {
        const RaPlaced *record = &g_array_index(records, RaPlaced, i);
        g_auto(Parts) parts = parts_of(target, survey, record);
        if (parts.fields->len > RA_MAX_ROW_FIELDS) {
            ra_fail(error, "more labels in a row than the limit of %d", RA_MAX_ROW_FIELDS);
            return NULL;
        }
        if (parts.is_summary)
            continue;
        if (parts.reading.results->child)
            add_to_group(&grouping, &parts);
        else
            g_ptr_array_add(empty, (RaPlaced *)record);
    }
    for (guint i = 0; groups->len > 0 && i < empty->len; i++)
        take_empty_record(&grouping, empty->pdata[i]);
    for (guint i = 0; i < groups->len; i++) {
        GArray *readings = ((RaRowGroup *)groups->pdata[i])->readings;
        if (readings->len < 2)
            continue;
        if (!check_repeats(survey, readings, error))
            return NULL;
        sort_repeats(readings);
    }
    return g_steal_pointer(&groups);
}
