#include "formats/generic/results.h"

#include "formats/answers/rows.h"
#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/generic/directions.h"
#include "formats/generic/walk.h"
#include "formats/rows/rows.h"
#include "formats/summary_fields.h"
#include "formats/syntax/numerals.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"
#include "record/status.h"

#include <math.h>

static bool read_member(const RaWalk *walk, const RaMember *member, GError **error);

/* Under "results", a number or a boolean with a name such as "errors" is judged as a quantity. */
static void detect_failures(const RaWalk *walk, const GPtrArray *nodes)
{
    g_autofree char *name = ra_walk_name(walk);
    for (guint i = 0; i < nodes->len; i++) {
        const cJSON *node = nodes->pdata[i];
        if (walk->target->is_free_form || cJSON_IsString(node) ||
            (!walk->target->is_record && ra_name_in(node->string, RA_NAMES_ERROR_COUNT_KEY) &&
             ra_context_is_never_result(node->string)))
            ra_failures_detect(walk->target->run, *name ? name : NULL, node);
    }
}

bool ra_walk_read_members(const RaWalk *outer, const GPtrArray *nodes, GError **error)
{
    const RaResultsTarget *target = outer->target;
    guint depth = outer->path->len - 1;
    guint first_quantity = target->run->quantities->len;
    if (!outer->settings_removed)
        detect_failures(outer, nodes);
    g_autoptr(GHashTable) result_keys = NULL;
    for (guint i = 0; i < nodes->len && !result_keys; i++)
        if (cJSON_IsObject(nodes->pdata[i]) && ra_walk_is_section(outer, nodes->pdata[i]))
            result_keys = ra_placement_result_keys(nodes);
    RaWalk walk = *outer;
    walk.result_keys = result_keys;
    /* A copy, since ra_walk_is_declared() can move the walk's path. */
    g_autofree const char **path = g_memdup2(outer->path->pdata, outer->path->len * sizeof *path);
    const RaObjectPlace place = {.path = path,
                                 .is_record = target->is_record,
                                 .is_in_row = outer->settings_removed,
                                 .is_declared = ra_walk_is_declared,
                                 .data = outer};
    g_autoptr(GArray) members = ra_members_classify(nodes, &place);
    for (guint i = 0; i < members->len; i++)
        if (!read_member(&walk, ra_member_at(members, i), error))
            return false;
    if (!target->is_record && !(outer->is_beside_results && depth == 0))
        ra_directions_apply(target->run, nodes, first_quantity, depth);
    return true;
}

static bool read_object(const RaWalk *walk, const cJSON *object, GError **error)
{
    g_autofree char *name = ra_walk_name(walk);
    if (!ra_run_check_name(name, error))
        return false;
    g_autoptr(GPtrArray) nodes = ra_json_sorted_members(object);
    return ra_walk_read_members(walk, nodes, error);
}

/* Reads each element of a list as a separate result, named by its index. */
static bool read_by_position(const RaWalk *walk, const cJSON *list, GError **error)
{
    guint index = 0;
    for (const cJSON *element = list->child; element; element = element->next) {
        char key[16];
        g_snprintf(key, sizeof key, "%u", index++);
        RaMember member = ra_member_new(key, element);
        if (!read_member(walk, &member, error))
            return false;
    }
    return true;
}

/* If one repeat of a row lacks a value that other repeats have, that measurement failed. Records it
 * as a NaN launch, provided that some quantity is present in every repeat. */
static void mark_missing_launches(RaRun *run, guint first_quantity, guint repeat_count)
{
    bool any_is_complete = false;
    for (guint i = first_quantity; i < run->quantities->len; i++)
        any_is_complete |= ra_quantity_launch_count(run->quantities->pdata[i]) == repeat_count;
    for (guint i = first_quantity; any_is_complete && i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        guint count = ra_quantity_launch_count(quantity);
        RaLaunch gap = {.value = NAN, .within.sd = NAN};
        while (gap.round < count && ra_quantity_launch(quantity, gap.round)->round == gap.round)
            gap.round++;
        if (count > 0 && count < repeat_count)
            g_array_insert_val(quantity->launches, gap.round, gap);
    }
}

static bool read_group(const RaWalk *outer, const RaRowGroup *group, GError **error)
{
    guint repeat_count = group->repeats->len;
    guint first_quantity = outer->target->run->quantities->len;
    RaResultsTarget target = *outer->target;
    target.in_round |= repeat_count > 1;
    RaWalk walk = {.target = &target,
                   .path = outer->path,
                   .row = group->row,
                   .settings_removed = group->row || repeat_count > 1 || !group->metric,
                   .is_repeat = outer->is_repeat || (repeat_count > 1 && !group->are_rounds)};
    for (guint i = 0; i < repeat_count; i++) {
        const RaRepeat *repeat = &g_array_index(group->repeats, RaRepeat, i);
        target.round = outer->target->round + i;
        walk.unit = repeat->unit;
        if (!read_object(&walk, repeat->results, error))
            return ra_located_fail(repeat->record, error);
    }
    if (repeat_count > 1)
        mark_missing_launches(target.run, first_quantity, repeat_count);
    ra_row_group_describe(group, target.run, first_quantity);
    return true;
}

static GPtrArray *group_rows(const RaWalk *walk, const GArray *records, GError **error)
{
    g_autofree char *table = ra_walk_name(walk);
    const RaRowsTarget target = {walk->target->run, table, walk->row, walk->target->keys};
    GPtrArray *groups = ra_rows_group(&target, records, error);
    if (!groups && *table)
        ra_fail_at(error, "%s", table);
    return groups;
}

/* A run record has the quantities that it was written with, and a launch cannot hold items. */
static bool read_items(const RaWalk *walk, const GArray *records, bool *is_read, GError **error)
{
    const RaResultsTarget *results = walk->target;
    *is_read = false;
    if (results->is_record || results->declared || results->in_round)
        return true;
    g_autofree char *table = ra_walk_name(walk);
    const RaItemsTarget target = {.rows = {results->run, table, walk->row, results->keys},
                                  .path = ra_walk_path(walk),
                                  .options = results->items};
    return ra_answers_read_rows(target, records, is_read, error) ||
           (*table && ra_fail_at(error, "%s", table));
}

/* A new array of RaLocatedValue, or NULL if an element of the list is no object. */
static GArray *records_of(const cJSON *list)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    for (cJSON *element = list->child; element; element = element->next) {
        if (!cJSON_IsObject(element))
            return NULL;
        RaLocatedValue record = {.value = element, .index = records->len};
        g_array_append_val(records, record);
    }
    return g_steal_pointer(&records);
}

/* A list of samples beside "results" is context, unless it gives the outcome of each. */
static bool read_items_or_context(const RaWalk *walk, const cJSON *node, GError **error)
{
    g_autoptr(GArray) records = cJSON_IsArray(node) ? records_of(node) : NULL;
    GPtrArray *notes = walk->target->run->notes;
    guint note_count = notes->len;
    bool is_read = false;
    if (records && !read_items(walk, records, &is_read, error))
        return false;
    if (!is_read) /* a note would say that each row is judged */
        g_ptr_array_set_size(notes, (gint)note_count);
    return is_read || ra_walk_add_context(walk, node, error);
}

static bool read_groups(const RaWalk *walk, const GPtrArray *groups, GError **error)
{
    for (guint i = 0; i < groups->len; i++)
        if (!read_group(walk, groups->pdata[i], error))
            return false;
    return true;
}

/* A list of tasks may have nothing but statuses. Those that are no success become context, where a
 * change in one stops a pass. */
static bool add_statuses(const RaWalk *walk, const cJSON *list, GError **error)
{
    guint index = 0;
    bool ok = true;
    for (const cJSON *element = list->child; element; element = element->next, index++) {
        for (const cJSON *node = element->child; ok && node; node = node->next) {
            if (!cJSON_IsString(node) || !ra_status_is_key(node->string) ||
                ra_status_of(node->valuestring) == RA_STATUS_SUCCESS)
                continue;
            g_autofree char *key = g_strdup_printf("%u.%s", index, node->string);
            ra_walk_push(walk, key);
            ok = ra_walk_add_context(walk, node, error);
            ra_walk_pop(walk);
        }
    }
    return ok;
}

bool ra_walk_read_rows(const RaWalk *walk, const cJSON *list, GError **error)
{
    g_autoptr(GArray) records = records_of(list);
    if (!records)
        return read_by_position(walk, list, error);
    bool are_items = false;
    bool ok = read_items(walk, records, &are_items, error);
    if (!ok || are_items)
        return ok;
    g_autoptr(GPtrArray) groups = group_rows(walk, records, error);
    if (!groups)
        return false;
    if (groups->len == 0)
        return add_statuses(walk, list, error);
    /* Inside a round, repeated rows cannot become launches, so they are named by position. */
    for (guint i = 0; walk->target->in_round && i < groups->len; i++)
        if (((RaRowGroup *)groups->pdata[i])->repeats->len > 1)
            return read_by_position(walk, list, error);
    return read_groups(walk, groups, error);
}

/* Whether a list of numbers is repeated samples, to be averaged. Outside a round that is safe only
 * for a quantity known to be noisy: other lists may have one value for each layer or chunk. */
static bool is_list_of_samples(const RaWalk *walk)
{
    return walk->path->len > 1 &&
           ((walk->target->in_round && !walk->is_repeat) ||
            ra_infer_info(ra_walk_path(walk), (RaQuantityInfo){0}).expected == RA_CLASS_NOISY);
}

static bool read_list(const RaWalk *walk, const RaMember *member, GError **error)
{
    const cJSON *list = member->node;
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    guint length = 0;
    for (const cJSON *element = list->child; element; element = element->next, length++) {
        RaParsedValue parsed;
        if (cJSON_IsObject(element) || cJSON_IsArray(element))
            return ra_walk_read_rows(walk, list, error);
        if (ra_parsed_value_read("", element, &parsed) && !*parsed.unit)
            g_array_append_val(samples, parsed.value);
        else if (!walk->target->is_record &&
                 ra_parsed_value_read_member(member->key, element, &parsed))
            return read_by_position(walk, list, error); /* each has its own unit or count */
    }
    if (length > 0 && samples->len == 0)
        return ra_walk_add_context(walk, list, error);
    if (member->is_sweep || !is_list_of_samples(walk))
        return read_by_position(walk, list, error);
    if (length == 0 || samples->len < length) /* a non-numeric sample is a failed one */
        return ra_walk_add_samples(walk, member, &(double){NAN}, 1, error);
    return ra_walk_add_samples(walk, member, &g_array_index(samples, double, 0), samples->len,
                               error);
}

/* Most programs write NaN as null. In a free-form file, null can also be an option that was not
 * set, so there it counts as a result only if its name is a known metric. */
static bool is_unset_option(const RaWalk *walk, const cJSON *node)
{
    if (!cJSON_IsNull(node) || !node->string || !walk->target->is_free_form ||
        walk->settings_removed)
        return false;
    RaKind kind = ra_infer_info(ra_walk_path(walk), (RaQuantityInfo){0}).kind;
    bool names_options = g_str_has_suffix(node->string, "_params");
    return (!kind || kind == RA_KIND_COUNT || names_options) && !g_str_equal(node->string, "value");
}

static bool read_scalar(const RaWalk *walk, const RaMember *member, GError **error)
{
    const cJSON *node = member->node;
    RaParsedValue parsed;
    if (is_unset_option(walk, node))
        return true;
    if (walk->target->is_free_form && !walk->settings_removed &&
        ra_parsed_value_is_timestamp(member->key, node))
        return ra_walk_add_context(walk, node, error);
    if (ra_parsed_value_read_member(member->key, node, &parsed)) {
        RaMember described = *member;
        described.unit = *parsed.unit ? parsed.unit : member->unit;
        described.stddev = isnan(parsed.spread) ? member->stddev : parsed.spread;
        described.passed = isnan(parsed.total) ? member->passed : parsed.passed;
        described.total = isnan(parsed.total) ? member->total : parsed.total;
        described.is_outcome = parsed.is_outcome || member->is_failed_task;
        return ra_walk_add_samples(walk, &described,
                                   member->is_failed_task ? &(double){0} : &parsed.value, 1, error);
    }
    if (!walk->settings_removed &&
        (walk->is_beside_results ||
         !(ra_numeral_is_number(node->valuestring) && ra_infer_kind(member->key))))
        return ra_walk_add_context(walk, node, error);
    g_autofree char *name = ra_walk_name(walk);
    ra_json_expected(
        node, walk->settings_removed ? "a number, or --key for a column of labels" : "a number",
        error);
    return ra_fail_at(error, "%s", name);
}

static bool read_by_type(const RaWalk *walk, const RaMember *member, GError **error)
{
    if (!member->node)
        return ra_walk_add_samples(walk, member, &(double){100 * member->passed / member->total}, 1,
                                   error);
    bool is_top_level = walk->is_document && walk->path->len == 2;
    if (member->role == RA_MEMBER_INCIDENTAL)
        return ra_walk_add_incidental(walk, member->node, error);
    if (ra_walk_is_section(walk, member->node)) {
        RaWalk inner = *walk;
        inner.is_top_level_context |= is_top_level && !walk->target->in_round;
        const RaSection section = {member->key,
                                   ra_fields_is_section(member->node) ? walk->result_keys : NULL};
        return ra_walk_read_section(&inner, &section, member->node, error);
    }
    if (member->role == RA_MEMBER_SETTING ||
        (!walk->target->is_record && ra_directions_is_statement(member->node)))
        return ra_walk_add_context(walk, member->node, error);
    if (walk->is_beside_results && !member->is_failed_task &&
        ra_placement_is_context_beside_results(member->node, is_top_level))
        return read_items_or_context(walk, member->node, error);
    RaWalk inner = *walk;
    inner.unit = member->unit ? member->unit : walk->unit;
    if (cJSON_IsObject(member->node))
        return read_object(&inner, member->node, error);
    if (cJSON_IsArray(member->node))
        return read_list(&inner, member, error);
    return read_scalar(walk, member, error);
}

static bool read_member(const RaWalk *walk, const RaMember *member, GError **error)
{
    if (member->role == RA_MEMBER_SUMMARY_FIELD) {
        ra_run_add_column(walk->target->run, member->key, RA_USE_SPREAD);
        return true;
    }
    ra_walk_push(walk, member->key);
    bool ok = read_by_type(walk, member, error);
    ra_walk_pop(walk);
    return ok;
}

bool ra_results_read(const RaResultsTarget *target, const cJSON *results, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    const RaWalk walk = {.target = target, .path = path};
    if (cJSON_IsArray(results))
        return ra_walk_read_rows(&walk, results, error);
    return cJSON_IsObject(results) ? read_object(&walk, results, error)
                                   : ra_json_expected(results, "an object", error);
}

bool ra_results_read_members(const RaResultsTarget *target, const GPtrArray *nodes, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    return ra_walk_read_members(&(RaWalk){.target = target, .path = path, .is_document = true},
                                nodes, error);
}

bool ra_results_read_records(const RaResultsTarget *target, const GArray *records, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    const RaWalk walk = {.target = target, .path = path};
    bool are_items = false;
    bool ok = read_items(&walk, records, &are_items, error);
    if (!ok || are_items)
        return ok;
    g_autoptr(GPtrArray) groups = group_rows(&walk, records, error);
    return groups && read_groups(&walk, groups, error);
}
