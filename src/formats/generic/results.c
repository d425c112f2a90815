#include "formats/generic/results.h"

#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/rows/rows.h"
#include "formats/summary_fields.h"
#include "formats/syntax/numerals.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"

#include <math.h>
#include <string.h>

/* The state of a depth-first walk over the JSON. */
typedef struct {
    const RaResultsTarget *target;
    GPtrArray *path;       /* the keys that lead to the current member; borrowed, ended by NULL */
    const RaRow *row;      /* the table row that is being read, or NULL */
    bool settings_removed; /* rows.c has removed the settings, so every number is a result */
    bool is_repeat;        /* the round comes from a repeated row, not from a "rounds" list */
    const char *unit;      /* from the row's unit column, or NULL */
} Walk;

static bool read_member(const Walk *walk, const RaMember *member, GError **error);

static const char *const *current_path(const Walk *walk)
{
    return (const char *const *)walk->path->pdata;
}

static void push_key(const Walk *walk, const char *key)
{
    walk->path->pdata[walk->path->len - 1] = (char *)key;
    g_ptr_array_add(walk->path, NULL);
}

static void pop_key(const Walk *walk)
{
    g_ptr_array_set_size(walk->path, (gint)walk->path->len - 1);
    walk->path->pdata[walk->path->len - 1] = NULL;
}

static char *current_name(const Walk *walk)
{
    return g_strjoinv(".", (char **)walk->path->pdata);
}

static RaDeclared *current_declaration(const Walk *walk)
{
    if (!walk->target->declared)
        return NULL;
    g_autofree char *name = current_name(walk);
    return g_hash_table_lookup(walk->target->declared, name);
}

static bool is_declared(const char *key, const void *data)
{
    const Walk *walk = data;
    if (walk->settings_removed && ra_context_is_never_result(key))
        return true;
    push_key(walk, key);
    bool declared = current_declaration(walk) != NULL;
    pop_key(walk);
    return declared;
}

/* A key with an arm must print as the name that the record uses, or reading would rename the
 * quantity. The row's fields are not checked, since they depend on the other rows. */
static bool check_arm(const RaDeclared *declared, const RaKey *key, GError **error)
{
    const char *name = declared->description->string;
    g_autofree char *printed = ra_key_name(key, NULL);
    const char *rest = g_str_has_prefix(name, printed) ? name + strlen(printed) : name;
    if (rest > name && (!*rest || (*rest == '[' && declared->row)))
        return true;
    return ra_fail(error,
                   "%s: its key \"%s\" and arm \"%s\" give the name \"%s\". Correct them under "
                   "\"quantities\", or rename the result",
                   name, declared->key, declared->arm, printed);
}

static RaQuantity *current_quantity(const Walk *walk, GError **error)
{
    RaDeclared *declared = current_declaration(walk);
    RaKey key = {.row = walk->row};
    if (declared && declared->key) {
        key.row = declared->row ? declared->row : walk->row;
        key.arm = declared->arm;
        pop_key(walk);
        push_key(walk, declared->key);
    }
    key.path = current_path(walk);
    if (key.arm && !check_arm(declared, &key, error))
        return NULL;
    RaQuantity *quantity = ra_run_quantity_for_key(walk->target->run, &key, error);
    if (declared)
        declared->quantity = quantity;
    return quantity;
}

static bool set_unit(const Walk *walk, RaQuantity *quantity, const char *unit, GError **error)
{
    RaQuantityInfo *info = &quantity->info;
    if (!unit || !*unit)
        return true;
    if (info->unit && !g_str_equal(info->unit, unit))
        return ra_fail(error, "%s is given in %s and in %s", quantity->base_name, info->unit, unit);
    info->unit = ra_run_intern(walk->target->run, unit);
    RaKind kind = ra_infer_kind(unit);
    if (kind == RA_KIND_THROUGHPUT ||
        !ra_infer_info(quantity->key.path, (RaQuantityInfo){.kind = info->kind}).kind) {
        info->kind = kind;
        info->kind_source = RA_FROM_FILE;
    }
    return true;
}

static bool add_samples(const Walk *walk, const RaMember *member, const double *samples,
                        guint count, GError **error)
{
    RaQuantity *quantity = current_quantity(walk, error);
    if (!quantity || !set_unit(walk, quantity, member->is_seconds ? "s" : walk->unit, error))
        return false;
    const RaResultsTarget *target = walk->target;
    guint earlier_launches = target->in_round ? ra_quantity_launch_count(quantity) : 0;
    if (target->in_round ? ra_quantity_next_round(quantity) > target->round : quantity->recorded)
        return ra_fail(error, "two results are both named \"%s\"", quantity->base_name);

    RaWithin *within = &quantity->within;
    if (target->in_round)
        within = &ra_quantity_add_launch(quantity, target->round, samples, count)->within;
    else
        ra_quantity_set_value(quantity, ra_samples_mean(samples, count, within));

    if (!isnan(member->stddev))
        within->sd = member->stddev;
    if (!isnan(member->stddev) && count == 1 && member->samples > 1)
        within->count = (guint)fmin(member->samples, G_MAXINT);
    if (!isnan(member->stderr_))
        quantity->stderr_ = member->stderr_;
    if (!isnan(member->total)) {
        /* `passed` is a running mean over the rounds, like the score itself. */
        double previous_mean = isnan(quantity->passed) ? member->passed : quantity->passed;
        quantity->passed =
            previous_mean + (member->passed - previous_mean) / (earlier_launches + 1);
        quantity->total = member->total;
    }
    return true;
}

static bool add_context(const Walk *walk, const cJSON *node, GError **error)
{
    if (walk->row)
        return true; /* inside a row, the only setting left is the item count of a score */
    g_autofree char *name = current_name(walk);
    bool is_timestamp = node->string && ra_context_role(name) == RA_ROLE_SETTING &&
                        ra_parsed_value_is_timestamp(node->string, node);
    g_autofree char *key = g_strconcat(is_timestamp ? "logs." : "settings.", name, NULL);
    return ra_fields_add(walk->target->run, key, node, error);
}

static bool read_members(const Walk *walk, const GPtrArray *nodes, GError **error)
{
    if (walk->target->is_free_form && !walk->settings_removed) {
        g_autofree char *name = current_name(walk);
        for (guint i = 0; i < nodes->len; i++)
            ra_failures_detect(walk->target->run, *name ? name : NULL, nodes->pdata[i]);
    }
    g_autoptr(GArray) members = ra_members_classify(nodes, is_declared, walk);
    for (guint i = 0; i < members->len; i++)
        if (!read_member(walk, &g_array_index(members, RaMember, i), error))
            return false;
    return true;
}

static bool read_object(const Walk *walk, const cJSON *object, GError **error)
{
    g_autofree char *name = current_name(walk);
    if (!ra_run_check_name(name, error))
        return false;
    g_autoptr(GPtrArray) nodes = ra_json_sorted_members(object);
    return read_members(walk, nodes, error);
}

/* Reads each element of a list as a separate result, named by its index. */
static bool read_by_position(const Walk *walk, const cJSON *list, GError **error)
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

static bool read_group(const Walk *outer, const RaRowGroup *group, GError **error)
{
    guint repeat_count = group->repeats->len;
    guint first_quantity = outer->target->run->quantities->len;
    RaResultsTarget target = *outer->target;
    target.in_round |= repeat_count > 1;
    Walk walk = {.target = &target,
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

static GPtrArray *group_rows(const Walk *walk, const GArray *records, GError **error)
{
    g_autofree char *table = current_name(walk);
    const RaRowsTarget target = {walk->target->run, table, walk->row, walk->target->keys};
    GPtrArray *groups = ra_rows_group(&target, records, error);
    if (!groups && *table)
        ra_fail_at(error, "%s", table);
    return groups;
}

static bool read_groups(const Walk *walk, const GPtrArray *groups, GError **error)
{
    for (guint i = 0; i < groups->len; i++)
        if (!read_group(walk, groups->pdata[i], error))
            return false;
    return true;
}

static bool read_rows(const Walk *walk, const cJSON *list, GError **error)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    for (cJSON *element = list->child; element; element = element->next) {
        if (!cJSON_IsObject(element))
            return read_by_position(walk, list, error);
        RaLocatedValue record = {.value = element, .index = records->len};
        g_array_append_val(records, record);
    }
    g_autoptr(GPtrArray) groups = group_rows(walk, records, error);
    if (!groups)
        return false;
    /* Inside a round, repeated rows cannot become launches, so they are named by position. */
    for (guint i = 0; walk->target->in_round && i < groups->len; i++)
        if (((RaRowGroup *)groups->pdata[i])->repeats->len > 1)
            return read_by_position(walk, list, error);
    return read_groups(walk, groups, error);
}

/* Whether a list of numbers is repeated samples, to be averaged. Outside a round that is safe only
 * for a quantity known to be noisy: other lists may have one value for each layer or chunk. */
static bool is_list_of_samples(const Walk *walk)
{
    return walk->path->len > 1 &&
           ((walk->target->in_round && !walk->is_repeat) ||
            ra_infer_info(current_path(walk), (RaQuantityInfo){0}).expected == RA_CLASS_NOISY);
}

static bool read_list(const Walk *walk, const RaMember *member, GError **error)
{
    const cJSON *list = member->node;
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    guint length = 0;
    for (const cJSON *element = list->child; element; element = element->next, length++) {
        RaParsedValue parsed;
        if (cJSON_IsObject(element) || cJSON_IsArray(element))
            return read_rows(walk, list, error);
        if (ra_parsed_value_read("", element, &parsed) && !*parsed.unit)
            g_array_append_val(samples, parsed.value);
    }
    if (length > 0 && samples->len == 0)
        return add_context(walk, list, error);
    if (!is_list_of_samples(walk))
        return read_by_position(walk, list, error);
    if (length == 0 || samples->len < length) /* a non-numeric sample is a failed one */
        return add_samples(walk, member, &(double){NAN}, 1, error);
    return add_samples(walk, member, &g_array_index(samples, double, 0), samples->len, error);
}

/* Most programs write NaN as null. In a free-form file, null can also be an option that was not
 * set, so there it counts as a result only if its name is a known metric. */
static bool is_unset_option(const Walk *walk, const cJSON *node)
{
    if (!cJSON_IsNull(node) || !node->string || !walk->target->is_free_form ||
        walk->settings_removed)
        return false;
    RaKind kind = ra_infer_info(current_path(walk), (RaQuantityInfo){0}).kind;
    return (!kind || kind == RA_KIND_COUNT) && !g_str_equal(node->string, "value");
}

static bool read_scalar(const Walk *walk, const RaMember *member, GError **error)
{
    const cJSON *node = member->node;
    RaParsedValue parsed;
    if (is_unset_option(walk, node))
        return true;
    if (walk->target->is_free_form && !walk->settings_removed &&
        ra_parsed_value_is_timestamp(member->key, node))
        return add_context(walk, node, error);
    if (ra_parsed_value_read(member->key, node, &parsed)) {
        Walk with_unit = *walk;
        RaMember with_spread = *member;
        with_unit.unit = *parsed.unit ? parsed.unit : walk->unit;
        with_spread.stddev = isnan(parsed.spread) ? member->stddev : parsed.spread;
        return add_samples(&with_unit, &with_spread, &parsed.value, 1, error);
    }
    if (!walk->settings_removed &&
        !(ra_numeral_is_number(node->valuestring) && ra_infer_kind(member->key)))
        return add_context(walk, node, error);
    g_autofree char *name = current_name(walk);
    ra_json_expected(
        node, walk->settings_removed ? "a number, or --key for a column of labels" : "a number",
        error);
    return ra_fail_at(error, "%s", name);
}

static bool read_by_type(const Walk *walk, const RaMember *member, GError **error)
{
    if (!member->node)
        return add_samples(walk, member, &(double){100 * member->passed / member->total}, 1, error);
    if (member->role == RA_MEMBER_SETTING ||
        (walk->target->is_free_form && !walk->settings_removed && cJSON_IsObject(member->node) &&
         member->node->string && ra_fields_is_section(member->node)))
        return add_context(walk, member->node, error);
    if (cJSON_IsObject(member->node))
        return read_object(walk, member->node, error);
    if (cJSON_IsArray(member->node))
        return read_list(walk, member, error);
    return read_scalar(walk, member, error);
}

static bool read_member(const Walk *walk, const RaMember *member, GError **error)
{
    if (member->role == RA_MEMBER_SUMMARY_FIELD) {
        ra_run_add_column(walk->target->run, member->key, RA_USE_SPREAD);
        return true;
    }
    push_key(walk, member->key);
    bool ok = read_by_type(walk, member, error);
    pop_key(walk);
    return ok;
}

bool ra_results_read(const RaResultsTarget *target, const cJSON *results, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    const Walk walk = {.target = target, .path = path};
    if (cJSON_IsArray(results))
        return read_rows(&walk, results, error);
    return cJSON_IsObject(results) ? read_object(&walk, results, error)
                                   : ra_json_expected(results, "an object", error);
}

bool ra_results_read_members(const RaResultsTarget *target, const GPtrArray *nodes, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    return read_members(&(Walk){.target = target, .path = path}, nodes, error);
}

bool ra_results_read_records(const RaResultsTarget *target, const GArray *records, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    g_ptr_array_add(path, NULL);
    const Walk walk = {.target = target, .path = path};
    g_autoptr(GPtrArray) groups = group_rows(&walk, records, error);
    return groups && read_groups(&walk, groups, error);
}
