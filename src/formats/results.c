#include "formats/results.h"

#include "formats/companions.h"
#include "formats/fields.h"
#include "record/catalogue.h"

#include <math.h>
#include <string.h>

typedef struct {
    const RaResultsTarget *target;
    GPtrArray *path;  /* borrowed keys, ended by NULL */
    const RaRow *row; /* of the list element that the walk is in */
} Walk;

static bool read_member(const Walk *walk, const RaMember *member, GError **error);

static const char *const *path_of(const Walk *walk)
{
    return (const char *const *)walk->path->pdata;
}

static void enter(const Walk *walk, const char *key)
{
    walk->path->pdata[walk->path->len - 1] = (char *)key;
    g_ptr_array_add(walk->path, NULL);
}

static void leave(const Walk *walk)
{
    g_ptr_array_set_size(walk->path, (gint)walk->path->len - 1);
    walk->path->pdata[walk->path->len - 1] = NULL;
}

static char *name_here(const Walk *walk)
{
    return g_strjoinv(".", (char **)walk->path->pdata);
}

static RaDeclared *declared_here(const Walk *walk)
{
    if (!walk->target->declared)
        return NULL;
    g_autofree char *name = name_here(walk);
    return g_hash_table_lookup(walk->target->declared, name);
}

static bool is_declared(const char *key, const void *walk)
{
    enter(walk, key);
    bool declared = declared_here(walk) != NULL;
    leave(walk);
    return declared;
}

static RaQuantity *quantity_here(const Walk *walk, GError **error)
{
    RaDeclared *declared = declared_here(walk);
    const RaRow *row = walk->row;
    if (declared && declared->row) {
        row = declared->row;
        leave(walk);
        enter(walk, declared->key);
    }
    RaQuantity *quantity = ra_run_quantity(walk->target->run, row, path_of(walk), error);
    if (declared)
        declared->quantity = quantity;
    return quantity;
}

static bool add_samples(const Walk *walk, const RaMember *member, const double *samples,
                        guint count, GError **error)
{
    RaQuantity *quantity = quantity_here(walk, error);
    if (!quantity)
        return false;
    const RaResultsTarget *target = walk->target;
    guint earlier = target->in_round ? ra_quantity_launch_count(quantity) : 0;
    if (target->in_round
            ? earlier > 0 && ra_quantity_launch(quantity, earlier - 1)->round >= target->round
            : quantity->recorded)
        return ra_fail(error, "two results are both named \"%s\"", quantity->test);

    RaWithin *within = &quantity->within;
    if (target->in_round)
        within = &ra_quantity_add_launch(quantity, target->round, samples, count)->within;
    else
        ra_quantity_set_value(quantity, ra_samples_mean(samples, count, within));

    if (!isnan(member->stddev))
        within->sd = member->stddev;
    if (!isnan(member->stderr_))
        quantity->stderr_ = member->stderr_;
    if (!isnan(member->total)) {
        /* Like the score itself, its count is a mean over the rounds. */
        double before = isnan(quantity->passed) ? member->passed : quantity->passed;
        quantity->passed = before + (member->passed - before) / (earlier + 1);
        quantity->total = member->total;
    }
    return true;
}

static bool add_context(const Walk *walk, const cJSON *node, GError **error)
{
    if (walk->row)
        return true; /* it is one of the row's fields, or incidental */
    g_autofree char *name = name_here(walk);
    g_autofree char *key = g_strconcat("settings.", name, NULL);
    return ra_fields_add(walk->target->run, key, node, error);
}

static bool says_not_measured(const char *text)
{
    static const char *const words[] = {"n/a",     "na",  "null",    "error", "failed",
                                        "timeout", "oom", "crashed", NULL};
    g_autofree char *word = g_ascii_strdown(text, -1);
    return g_strv_contains(words, word);
}

/* Null is how most programs write a NaN, so it is a result that is not finite. */
static bool read_value(const cJSON *node, double *value)
{
    *value = cJSON_IsBool(node) ? (double)cJSON_IsTrue(node) : NAN;
    return cJSON_IsBool(node) || cJSON_IsNull(node) || ra_json_number(node, value) ||
           (cJSON_IsString(node) && says_not_measured(node->valuestring));
}

static bool read_members(const Walk *walk, const GPtrArray *nodes, GError **error)
{
    g_autoptr(GArray) members = ra_members_sort_out(nodes, is_declared, walk);
    for (guint i = 0; i < members->len; i++)
        if (!read_member(walk, &g_array_index(members, RaMember, i), error))
            return false;
    return true;
}

static bool read_object(const Walk *walk, const cJSON *object, GError **error)
{
    g_autofree char *name = name_here(walk);
    if (strlen(name) > RA_MAX_NAME_BYTES)
        return ra_fail(error, "a name is longer than the limit of %d bytes", RA_MAX_NAME_BYTES);
    g_autoptr(GPtrArray) nodes = ra_json_sorted_members(object);
    return read_members(walk, nodes, error);
}

static bool read_by_position(const Walk *walk, const cJSON *list, GError **error)
{
    guint index = 0;
    for (const cJSON *element = list->child; element; element = element->next) {
        char key[16];
        g_snprintf(key, sizeof key, "%u", index++);
        if (!read_member(walk, &(RaMember){key, element, RA_MEMBER_RESULT, NAN, NAN, NAN, NAN},
                         error))
            return false;
    }
    return true;
}

/* An element's text and settings, after those of the row that holds its list. */
static GArray *identifying_fields(const Walk *walk, const cJSON *element)
{
    GArray *fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    if (walk->row)
        g_array_append_vals(fields, walk->row->fields, walk->row->field_count);
    for (const cJSON *member = element->child; member; member = member->next) {
        double unused = 0;
        bool is_text = cJSON_IsString(member) && !ra_json_number(member, &unused);
        if (member->child || !(is_text || ra_context_names_setting(member->string)) ||
            ra_context_role(member->string) == RA_ROLE_INCIDENTAL)
            continue;
        g_autofree char *list = walk->row ? name_here(walk) : NULL;
        g_autofree char *key = list ? g_strconcat("settings.", list, ".", member->string, NULL)
                                    : g_strconcat("settings.", member->string, NULL);
        RaField field = ra_field_from_json(walk->target->run, key, member);
        g_array_append_val(fields, field);
    }
    return fields;
}

/* Elements are told apart by their fields if these differ, and by position otherwise. */
static bool read_rows(const Walk *walk, const cJSON *list, GError **error)
{
    g_autofree char *table = name_here(walk);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const cJSON *element = list->child; element; element = element->next) {
        if (!cJSON_IsObject(element))
            return read_by_position(walk, list, error);
        g_autoptr(GArray) fields = identifying_fields(walk, element);
        const RaRow *row =
            ra_run_row(walk->target->run, table, (RaField *)(void *)fields->data, fields->len);
        if (!g_hash_table_add(seen, (RaRow *)row))
            return read_by_position(walk, list, error);
        g_ptr_array_add(rows, (RaRow *)row);
    }
    guint index = 0;
    for (const cJSON *element = list->child; element; element = element->next)
        if (!read_object(&(Walk){walk->target, walk->path, rows->pdata[index++]}, element, error))
            return false;
    return true;
}

/* Outside a round, averaging is safe only for what is known to be noisy: other lists may hold
 * one value for each layer or chunk. */
static bool holds_samples(const Walk *walk)
{
    return walk->path->len > 1 &&
           (walk->target->in_round ||
            ra_catalogue_meaning(path_of(walk), (RaMeaning){0}).expected == RA_CLASS_NOISY);
}

static bool read_list(const Walk *walk, const RaMember *member, GError **error)
{
    const cJSON *list = member->node;
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    guint length = 0;
    for (const cJSON *element = list->child; element; element = element->next, length++) {
        double value = NAN;
        if (cJSON_IsObject(element) || cJSON_IsArray(element))
            return read_rows(walk, list, error);
        if (read_value(element, &value))
            g_array_append_val(samples, value);
    }
    if (length > 0 && samples->len == 0)
        return add_context(walk, list, error);
    if (!holds_samples(walk))
        return read_by_position(walk, list, error);
    if (length == 0 || samples->len < length) /* a sample that is no number was not measured */
        return add_samples(walk, member, &(double){NAN}, 1, error);
    return add_samples(walk, member, &g_array_index(samples, double, 0), samples->len, error);
}

static bool read_here(const Walk *walk, const RaMember *member, GError **error)
{
    double value = NAN;
    if (!member->node)
        return add_samples(walk, member, &(double){100 * member->passed / member->total}, 1, error);
    if (member->role == RA_MEMBER_SETTING)
        return add_context(walk, member->node, error);
    if (cJSON_IsObject(member->node))
        return read_object(walk, member->node, error);
    if (cJSON_IsArray(member->node))
        return read_list(walk, member, error);
    if (read_value(member->node, &value))
        return add_samples(walk, member, &value, 1, error);
    return add_context(walk, member->node, error);
}

static bool read_member(const Walk *walk, const RaMember *member, GError **error)
{
    if (member->role == RA_MEMBER_COMPANION)
        return true;
    enter(walk, member->key);
    bool ok = read_here(walk, member, error);
    leave(walk);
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
