#include "formats/rows/split_record.h"

#include "base/json/print.h"
#include "base/number.h"
#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/rows/column_meanings.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"

#include <math.h>

/* A trimmed copy in Unicode NFC that the run owns. macOS writes é as two code points. */
static const char *normalised_text(RaRun *run, const char *text)
{
    g_autofree char *copy =
        g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    copy = copy ? copy : g_strdup(text);
    return ra_run_intern(run, g_strstrip(copy));
}

void ra_split_add_field(RaSplitRecord *split, const RaInputColumn *column, const cJSON *cell)
{
    const RaRowsTarget *target = split->target;
    /* If every item goes from one unknown word to another, the runs must not pass. A setting may
     * differ between runs, but the workload may not. */
    const char *section = column->may_be_outcome ? "workload." : "settings.";
    /* A nested table's name is added so that its columns cannot clash with the outer row's. */
    g_autofree char *key = target->parent
                               ? g_strconcat(section, target->table, ".", column->name, NULL)
                               : g_strconcat(section, column->name, NULL);
    double number = NAN;
    bool truth = false;
    RaField field = {ra_run_intern(target->run, key), NULL, true};
    if (ra_parsed_value_boolean(cell, &truth))
        field.value = ra_run_intern(target->run, truth ? "true" : "false");
    else if (column->is_numeric && ra_json_number(cell, &number))
        field.value = ra_run_intern(target->run, ra_number_exact(number).text);
    else if (cJSON_IsString(cell))
        field = (RaField){field.key, normalised_text(target->run, cell->valuestring), false};
    else
        field = ra_field_from_json(target->run, key, cell);
    if (*field.value && !cJSON_IsNull(cell))
        g_array_append_val(split->fields, field);
}

static void add_cell(RaSplitRecord *split, const RaInputColumn *column, cJSON *cell, cJSON *results)
{
    RaRun *run = split->target->run;
    double index = NAN;
    if (cJSON_IsString(cell) && !*cell->valuestring)
        return;
    if (column->states_direction)
        split->repeat.better = ra_cell_direction(column, cell);
    if (column->states_unit && cJSON_IsString(cell) && ra_infer_kind(cell->valuestring))
        split->repeat.unit = cell->valuestring;
    if (column->role == RA_COLUMN_RESULT)
        cJSON_AddItemReferenceToObject(results, cell->string, cell);
    else if (column->role == RA_COLUMN_PASS_FAIL)
        cJSON_AddNumberToObject(results, cell->string, ra_cell_says_passed(cell));
    else if (column->role == RA_COLUMN_KEY)
        ra_split_add_field(split, column, cell);
    else if (column->role == RA_COLUMN_METRIC)
        split->metric = normalised_text(run, ra_field_from_json(run, "", cell).value);
    else if (column->role == RA_COLUMN_UNIT)
        split->repeat.unit = cJSON_GetStringValue(cell);
    else if (column->role == RA_COLUMN_INDEX && ra_json_number(cell, &index) && fabs(index) < 1e15)
        split->repeat.index += index;
}

/* Adds the fields of `object` to `split`, and returns its results with their original nesting. */
static cJSON *split_object(RaSplitRecord *split, const char *place, const RaInputColumn *parent,
                           const cJSON *object)
{
    cJSON *results = cJSON_CreateObject();
    for (cJSON *member = object->child; member; member = member->next) {
        const RaInputColumn *column = ra_column_member(parent, member->string);
        if (!parent->in_section)
            ra_failures_detect(split->target->run, place, member);
        if (cJSON_IsObject(member))
            ra_json_add_if_not_empty(results, member->string,
                                     split_object(split, place, column, member));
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

/* Moves the members of a "results" object up, beside the record's other results. Frees `outer`. */
static cJSON *lift_results(cJSON *outer)
{
    cJSON *results = cJSON_DetachItemFromObjectCaseSensitive(outer, "results");
    while (outer->child)
        cJSON_AddItemToArray(results, cJSON_DetachItemViaPointer(outer, outer->child));
    cJSON_Delete(outer);
    return results;
}

char *ra_split_place(const RaSplitRecord *split)
{
    g_autofree char *where = ra_located_place(split->repeat.record);
    return g_strconcat(split->target->table, where, NULL);
}

RaSplitRecord ra_split_record(const RaRowsTarget *target, const RaColumnRoles *roles,
                              const RaLocatedValue *record)
{
    RaSplitRecord split = {.target = target,
                           .fields = g_array_new(FALSE, FALSE, sizeof(RaField)),
                           .first_failure = target->run->failures->len,
                           .repeat.record = record};
    if (target->parent)
        g_array_append_vals(split.fields, target->parent->fields, target->parent->field_count);
    g_autofree char *place = ra_split_place(&split);
    cJSON *results = split_object(&split, place, roles->root, record->value);
    split.failure_count = target->run->failures->len - split.first_failure;
    if (roles->results && cJSON_IsObject(ra_json_get(results, "results")))
        results = lift_results(results);
    split.repeat.results = split.metric ? rename_after_metric(split.metric, results) : results;
    return split;
}

void ra_split_record_clear(RaSplitRecord *split)
{
    cJSON_Delete(split->repeat.results);
    g_array_unref(split->fields);
}
