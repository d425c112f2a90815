#include "formats/generic/walk.h"

#include "formats/fields.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"
#include "record/status.h"

#include <math.h>
#include <string.h>

const char *const *ra_walk_path(const RaWalk *walk)
{
    return (const char *const *)walk->path->pdata;
}

void ra_walk_push(const RaWalk *walk, const char *key)
{
    walk->path->pdata[walk->path->len - 1] = (char *)key;
    g_ptr_array_add(walk->path, NULL);
}

void ra_walk_pop(const RaWalk *walk)
{
    g_ptr_array_set_size(walk->path, (gint)walk->path->len - 1);
    walk->path->pdata[walk->path->len - 1] = NULL;
}

char *ra_walk_name(const RaWalk *walk)
{
    return g_strjoinv(".", (char **)walk->path->pdata);
}

static RaDeclared *current_declaration(const RaWalk *walk)
{
    if (!walk->target->declared)
        return NULL;
    g_autofree char *name = ra_walk_name(walk);
    return g_hash_table_lookup(walk->target->declared, name);
}

bool ra_walk_is_declared(const char *key, const void *data)
{
    const RaWalk *walk = data;
    if (walk->settings_removed && ra_context_is_never_result(key))
        return true;
    ra_walk_push(walk, key);
    bool declared = current_declaration(walk) != NULL;
    ra_walk_pop(walk);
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

static RaQuantity *current_quantity(const RaWalk *walk, GError **error)
{
    RaDeclared *declared = current_declaration(walk);
    RaKey key = {.row = walk->row};
    if (declared && declared->key) {
        key.row = declared->row ? declared->row : walk->row;
        key.arm = declared->arm;
        ra_walk_pop(walk);
        ra_walk_push(walk, declared->key);
    }
    key.path = ra_walk_path(walk);
    if (key.arm && !check_arm(declared, &key, error))
        return NULL;
    RaQuantity *quantity = ra_run_quantity_for_key(walk->target->run, &key, error);
    if (declared)
        declared->quantity = quantity;
    return quantity;
}

static bool set_unit(const RaWalk *walk, RaQuantity *quantity, const char *unit, GError **error)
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

/* A load test of a fixed duration serves a few more or fewer requests each time, so their count is
 * noisy, and only a fall weakens the evidence. */
static void describe_count(RaQuantityInfo *info, RaCountRole role)
{
    info->kind = RA_KIND_COUNT;
    info->kind_source = RA_FROM_NAME;
    if (role == RA_COUNTS_REQUESTS) {
        info->expected = RA_CLASS_NOISY;
        info->better = RA_BETTER_HIGHER;
    }
}

bool ra_walk_add_samples(const RaWalk *walk, const RaMember *member, const double *samples,
                         guint count, GError **error)
{
    RaQuantity *quantity = current_quantity(walk, error);
    const char *unit = member->unit || member->count_role ? member->unit : walk->unit;
    if (!quantity || !set_unit(walk, quantity, unit, error))
        return false;
    if (member->count_role)
        describe_count(&quantity->info, member->count_role);
    if (member->is_outcome && !ra_infer_kind(member->key)) {
        quantity->info.kind = RA_KIND_SCORE;
        quantity->info.kind_source = RA_FROM_FILE;
    }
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
    for (size_t i = 0; i < G_N_ELEMENTS(member->interval); i++) {
        double earlier = earlier_launches > 0 ? quantity->interval[i] : 0;
        if (!isnan(member->interval[i]))
            quantity->interval[i] =
                earlier + (member->interval[i] - earlier) / (earlier_launches + 1);
    }
    if (!isnan(member->total)) {
        /* `passed` is a running mean over the rounds, like the score itself. */
        double previous_mean = isnan(quantity->passed) ? member->passed : quantity->passed;
        quantity->passed =
            previous_mean + (member->passed - previous_mean) / (earlier_launches + 1);
        quantity->total = fmin(quantity->total, member->total);
    }
    return true;
}

bool ra_walk_add_context(const RaWalk *walk, const cJSON *node, GError **error)
{
    if (walk->row)
        return true; /* inside a row, the only setting left is the item count of a score */
    g_autofree char *name = ra_walk_name(walk);
    bool is_timestamp = node->string && ra_context_role(name) == RA_ROLE_SETTING &&
                        ra_parsed_value_is_timestamp(node->string, node);
    const char *prefix = is_timestamp ? "logs." : walk->is_top_level_context ? "" : "settings.";
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    /* A round that succeeded must not hide the status of an earlier one. */
    if (walk->target->in_round && cJSON_IsString(node) && ra_run_field(walk->target->run, key) &&
        ra_status_of(node->valuestring) == RA_STATUS_SUCCESS)
        return true;
    return ra_fields_add(walk->target->run, key, node, error);
}

bool ra_walk_add_incidental(const RaWalk *walk, const cJSON *node, GError **error)
{
    g_autofree char *name = ra_walk_name(walk);
    g_autofree char *key = g_strconcat("logs.", name, NULL);
    return ra_fields_add(walk->target->run, key, node, error);
}
