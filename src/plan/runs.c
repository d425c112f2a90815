/* The runs of an audit or the base and head of a gate, with their models and surroundings. */
#include "plan/parts.h"

#include "formats/record/record.h"

#include <string.h>

enum { MOST_RUNS = 100 };

const char *const ra_plan_side_keys[] = {"model", "models", "env", "path", "context", "note", NULL};

char *ra_subject_name(const RaSubject *subject, const char *first, const char *separator)
{
    return g_strjoin(separator, first, subject->model ? subject->model : subject->arm,
                     subject->model ? subject->arm : NULL, NULL);
}

static bool read_model(const cJSON *node, const char *name, GArray *subjects, GError **error)
{
    if (cJSON_IsString(node) && *node->valuestring) {
        g_array_append_vals(subjects, &(RaSubject){name, NULL, node->valuestring}, 1);
        return true;
    }
    if (!ra_plan_check_named(node, "a path, or an object that gives each arm's path", error))
        return false;
    for (const cJSON *arm = node->child; arm; arm = arm->next) {
        RaSubject subject = {name, arm->string, NULL};
        if (!ra_json_read_text(node, arm->string, &subject.path, error))
            return false;
        g_array_append_val(subjects, subject);
    }
    return true;
}

static bool read_subjects(const cJSON *owner, GArray *subjects, GError **error)
{
    const cJSON *model = ra_json_get(owner, "model");
    const cJSON *models = ra_json_get(owner, "models");
    if (model && models)
        return ra_fail(error, "give either \"model\" or \"models\"");
    if (model)
        return read_model(model, NULL, subjects, error) || ra_fail_at(error, "model");
    if (models && !ra_plan_check_named(models, "an object of models by name", error))
        return ra_fail_at(error, "models");
    for (const cJSON *node = models ? models->child : NULL; node; node = node->next)
        if (!read_model(node, node->string, subjects, error))
            return ra_fail_at(error, "models: %s", node->string);
    return true;
}

static bool check_environment(const cJSON *env, GError **error)
{
    if (!cJSON_IsObject(env))
        return ra_json_expected(env, "an object", error);
    for (const cJSON *variable = env->child; variable; variable = variable->next) {
        if (!*variable->string || strchr(variable->string, '='))
            return ra_fail(error, "\"%s\" cannot be the name of a variable", variable->string);
        if (!cJSON_IsString(variable) && !cJSON_IsNumber(variable) && !cJSON_IsNull(variable)) {
            ra_json_expected(variable, "text, a number or null", error);
            return ra_fail_at(error, "%s", variable->string);
        }
    }
    return true;
}

static bool check_context(const cJSON *context, GError **error)
{
    if (!cJSON_IsObject(context))
        return ra_json_expected(context, "an object", error);
    for (const cJSON *field = context->child; field; field = field->next)
        if (g_strv_contains(ra_record_own_keys, field->string) ||
            g_strv_contains((const char *[]){"planned_rounds", "schedule", NULL}, field->string))
            return ra_fail(error, "\"%s\" is the runner's to fill in", field->string);
    return true;
}

/* With a mistyped folder, a side would quietly run whichever program comes next on PATH. */
static bool check_path(const RaPlan *plan, const cJSON *owner, GError **error)
{
    g_autoptr(GPtrArray) folders = ra_plan_path(plan, owner, error);
    for (guint i = 0; folders && i < folders->len; i++)
        if (!g_file_test(folders->pdata[i], G_FILE_TEST_IS_DIR) || strchr(folders->pdata[i], ':'))
            return ra_fail(error, "path: %s: expected a folder, with no colon in its name",
                           (const char *)folders->pdata[i]);
    return folders;
}

static bool check_surroundings(const RaPlan *plan, const cJSON *owner, GError **error)
{
    const cJSON *env = ra_json_get(owner, "env");
    const cJSON *context = ra_json_get(owner, "context");
    return (!env || check_environment(env, error) || ra_fail_at(error, "env")) &&
           (!context || check_context(context, error) || ra_fail_at(error, "context")) &&
           check_path(plan, owner, error);
}

static bool check_overrides(const RaPlan *plan, const cJSON *overrides, GError **error)
{
    if (!ra_json_check_keys(overrides, ra_plan_side_keys, (const char *[]){"settings", NULL},
                            error) ||
        !check_surroundings(plan, overrides, error))
        return false;
    const cJSON *settings = ra_json_get(overrides, "settings");
    if (settings && !ra_plan_check_named(settings, "an object of settings by measurement", error))
        return ra_fail_at(error, "settings");
    for (const cJSON *node = settings ? settings->child : NULL; node; node = node->next)
        if (!ra_json_get(ra_json_get(plan->document, "measurements"), node->string) ||
            !cJSON_IsObject(node))
            return ra_fail(error,
                           "settings: expected a measurement's name with an object of its "
                           "settings, found \"%s\"",
                           node->string);
    return true;
}

static const RaSubject *find_subject(const GArray *subjects, const char *model, const char *arm)
{
    for (guint i = 0; i < subjects->len; i++) {
        const RaSubject *subject = &g_array_index(subjects, RaSubject, i);
        if (g_strcmp0(subject->model, model) == 0 && g_strcmp0(subject->arm, arm) == 0)
            return subject;
    }
    return NULL;
}

/* Puts `subjects` in the order of the first side's. */
static bool line_up(const GArray *first, GArray *subjects, GError **error)
{
    g_autoptr(GArray) given = g_array_copy(subjects);
    for (guint i = 0; i < first->len; i++) {
        const RaSubject *wanted = &g_array_index(first, RaSubject, i);
        const RaSubject *found = find_subject(given, wanted->model, wanted->arm);
        if (!found || first->len != given->len)
            return ra_fail(error, "its models and arms must have the same names as the base's");
        g_array_index(subjects, RaSubject, i) = *found;
    }
    return true;
}

static bool add_side(RaPlan *plan, const char *id, const cJSON *overrides, GError **error)
{
    RaSide side = {g_strdup(id), g_array_new(FALSE, FALSE, sizeof(RaSubject)), overrides};
    g_array_append_val(plan->sides, side);
    if (overrides && !(check_overrides(plan, overrides, error) &&
                       read_subjects(overrides, side.subjects, error)))
        return ra_fail_at(error, "gate: %s", id);
    if (side.subjects->len == 0 && !read_subjects(plan->document, side.subjects, error))
        return false;
    if (side.subjects->len == 0)
        g_array_append_vals(side.subjects, &(RaSubject){0}, 1);
    return line_up(g_array_index(plan->sides, RaSide, 0).subjects, side.subjects, error) ||
           ra_fail_at(error, "gate: %s", id);
}

bool ra_plan_read_sides(RaPlan *plan, GError **error)
{
    const cJSON *audit = ra_json_get(plan->document, "audit");
    const cJSON *gate = ra_json_get(plan->document, "gate");
    if (!check_surroundings(plan, plan->document, error))
        return false;
    if (!audit == !gate)
        return ra_fail(error, "a plan has either \"audit\": {\"runs\": 2} or \"gate\": {\"base\": "
                              "{...}, \"head\": {...}}");
    plan->is_gate = gate;
    if (gate)
        return (ra_json_check_keys(gate, (const char *[]){"base", "head", NULL}, NULL, error) ||
                ra_fail_at(error, "gate")) &&
               add_side(plan, "base", ra_json_get(gate, "base"), error) &&
               add_side(plan, "head", ra_json_get(gate, "head"), error);
    guint runs = 2;
    if (!ra_json_check_keys(audit, (const char *[]){"runs", NULL}, NULL, error) ||
        !ra_json_read_count(audit, "runs", 1, MOST_RUNS, &runs, error))
        return ra_fail_at(error, "audit");
    for (guint run = 1; run <= runs; run++) {
        g_autofree char *id = g_strdup_printf("r%u", run);
        if (!add_side(plan, id, NULL, error))
            return false;
    }
    return true;
}

bool ra_plan_check_arm(const RaPlan *plan, const char *arm, GError **error)
{
    const GArray *subjects = g_array_index(plan->sides, RaSide, 0).subjects;
    for (guint i = 0; i < subjects->len; i++)
        if (g_strcmp0(g_array_index(subjects, RaSubject, i).arm, arm) == 0)
            return true;
    return ra_fail(error, "no model has an arm \"%s\"", arm);
}

const RaSubject *ra_plan_reference(const RaPlan *plan, guint side, const char *model)
{
    const GArray *subjects = g_array_index(plan->sides, RaSide, side).subjects;
    const RaSubject *subject = find_subject(subjects, model, plan->reference);
    for (guint i = 0; !subject; i++)
        if (g_strcmp0(g_array_index(subjects, RaSubject, i).model, model) == 0)
            subject = &g_array_index(subjects, RaSubject, i);
    return subject;
}
