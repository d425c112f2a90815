#include "launch/plan.h"

#include "base/json_members.h"
#include "base/text.h"
#include "formats/record.h"

#include <math.h>
#include <string.h>

enum { MOST_ROUNDS = 100000, MOST_RUNS = 100, MOST_RETRIES = 20, LONGEST_NAME = 64 };

/* What a side of a gate may have of its own. */
static const char *const side_keys[] = {"model", "models", "env", "path", "context", "note", NULL};

static void expand_home(cJSON *node)
{
    if (cJSON_IsString(node) && g_str_has_prefix(node->valuestring, "~/")) {
        g_autofree char *path = g_strconcat(g_get_home_dir(), node->valuestring + 1, NULL);
        cJSON_free(node->valuestring);
        node->valuestring = g_steal_pointer(&path);
    }
    for (cJSON *child = node->child; child; child = child->next)
        expand_home(child);
}

cJSON *ra_plan_load(const char *path, GError **error)
{
    g_autofree char *text = ra_text_read(path, NULL, error);
    g_autoptr(cJSON) document = text ? ra_json_parse(text, 1, error) : NULL;
    if (!document || (!cJSON_IsObject(document) && !ra_json_expected(document, "a plan", error))) {
        ra_fail_at(error, "%s", ra_text_file_label(path));
        return NULL;
    }
    expand_home(document);
    return g_steal_pointer(&document);
}

/* Names become parts of the names of quantities and folders. */
static bool check_name(const char *name, GError **error)
{
    size_t plain = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-");
    return (plain > 0 && plain <= LONGEST_NAME && !name[plain]) ||
           ra_fail(error, "\"%s\": a name has up to %d letters, digits and . _ + -", name,
                   LONGEST_NAME);
}

static bool check_filled(const cJSON *object, const char *what, GError **error)
{
    if (!cJSON_IsObject(object))
        return ra_json_expected(object, what, error);
    for (const cJSON *member = object->child; member; member = member->next)
        if (!check_name(member->string, error))
            return false;
    return object->child || ra_fail(error, "it is empty");
}

static bool read_model(const cJSON *node, const char *name, GArray *subjects, GError **error)
{
    if (cJSON_IsString(node) && *node->valuestring) {
        g_array_append_vals(subjects, &(RaSubject){name, NULL, node->valuestring}, 1);
        return true;
    }
    if (!check_filled(node, "a path, or an object that gives each arm's path", error))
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
    if (models && !check_filled(models, "an object of models by name", error))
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

static bool check_surroundings(const cJSON *owner, GError **error)
{
    const cJSON *env = ra_json_get(owner, "env");
    const cJSON *context = ra_json_get(owner, "context");
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    return (!env || check_environment(env, error) || ra_fail_at(error, "env")) &&
           (!context || check_context(context, error) || ra_fail_at(error, "context")) &&
           (cJSON_IsString(ra_json_get(owner, "path")) ||
            ra_json_read_words(owner, "path", folders, error));
}

static bool check_overrides(const RaPlan *plan, const cJSON *overrides, GError **error)
{
    if (!ra_json_check_keys(overrides, side_keys, (const char *[]){"settings", NULL}, error) ||
        !check_surroundings(overrides, error))
        return false;
    const cJSON *settings = ra_json_get(overrides, "settings");
    if (settings && !check_filled(settings, "an object of settings by measurement", error))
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

static bool read_sides(RaPlan *plan, GError **error)
{
    const cJSON *audit = ra_json_get(plan->document, "audit");
    const cJSON *gate = ra_json_get(plan->document, "gate");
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

static bool check_arm(const RaPlan *plan, const char *arm, GError **error)
{
    const GArray *subjects = g_array_index(plan->sides, RaSide, 0).subjects;
    for (guint i = 0; i < subjects->len; i++)
        if (g_strcmp0(g_array_index(subjects, RaSubject, i).arm, arm) == 0)
            return true;
    return ra_fail(error, "no model has an arm \"%s\"", arm);
}

static bool read_limits(const cJSON *owner, RaMeasurement *measurement, GError **error)
{
    return ra_json_read_seconds(owner, "timeout", &measurement->timeout, error) &&
           ra_json_read_count(owner, "retries", 0, MOST_RETRIES, &measurement->retries, error);
}

static bool read_measurement(const RaPlan *plan, const cJSON *node, RaMeasurement *measurement,
                             GError **error)
{
    static const char *const keys[] = {"plugin",  "settings", "arms", "group", "repeat",
                                       "timeout", "retries",  "note", NULL};
    bool repeats = false;
    if (!ra_json_check_keys(node, keys, NULL, error) ||
        !ra_json_read_text(node, "plugin", &measurement->plugin, error) ||
        !ra_json_read_words(node, "arms", measurement->arms, error) ||
        !ra_json_read_switch(node, "group", &measurement->is_grouped, error) ||
        !ra_json_read_switch(node, "repeat", &repeats, error) ||
        !read_limits(node, measurement, error))
        return false;
    if (ra_json_get(node, "repeat"))
        measurement->repeat = repeats ? RA_REPEAT_ALWAYS : RA_REPEAT_NEVER;
    measurement->settings = ra_json_get(node, "settings");
    if (measurement->settings && !cJSON_IsObject(measurement->settings)) {
        ra_json_expected(measurement->settings, "an object", error);
        return ra_fail_at(error, "settings");
    }
    for (guint i = 0; i < measurement->arms->len; i++)
        if (!check_arm(plan, measurement->arms->pdata[i], error))
            return ra_fail_at(error, "arms");
    if (!measurement->plugin)
        return ra_fail(error, "it needs a \"plugin\". reproaudit plugins lists them");
    return check_name(measurement->plugin, error) || ra_fail_at(error, "plugin");
}

static bool read_measurements(RaPlan *plan, GError **error)
{
    RaMeasurement defaults = {.timeout = 4 * 3600, .retries = 3};
    const cJSON *measurements = ra_json_get(plan->document, "measurements");
    if (!read_limits(plan->document, &defaults, error))
        return false;
    plan->retries = defaults.retries;
    if (!check_filled(measurements, "an object of measurements by name", error))
        return ra_fail_at(error, "measurements");
    for (const cJSON *node = measurements->child; node; node = node->next) {
        RaMeasurement measurement = defaults;
        measurement.name = node->string;
        measurement.arms = g_ptr_array_new_with_free_func(g_free);
        bool ok = read_measurement(plan, node, &measurement, error);
        g_array_append_val(plan->measurements, measurement);
        if (!ok)
            return ra_fail_at(error, "measurements: %s", node->string);
    }
    return true;
}

static bool read_slurm(const cJSON *node, RaSlurmOptions *slurm, GError **error)
{
    static const char *const keys[] = {"partition", "gpus",           "cpus", "time",
                                       "at_once",   "rounds_per_job", "args", NULL};
    /* Slurm's own bare numbers are minutes, and ours are seconds. */
    const cJSON *time = ra_json_get(node, "time");
    if (time && ra_json_number(time, &(double){0}))
        return ra_fail(error, "time: it needs a unit, as in \"30m\"");
    return !node || (ra_json_check_keys(node, keys, NULL, error) &&
                     ra_json_read_text(node, "partition", &slurm->partition, error) &&
                     ra_json_read_count(node, "gpus", 0, G_MAXUINT16, &slurm->gpus, error) &&
                     ra_json_read_count(node, "cpus", 1, G_MAXUINT16, &slurm->cpus, error) &&
                     ra_json_read_seconds(node, "time", &slurm->time, error) &&
                     ra_json_read_count(node, "at_once", 1, MOST_ROUNDS, &slurm->at_once, error) &&
                     ra_json_read_count(node, "rounds_per_job", 1, MOST_ROUNDS,
                                        &slurm->rounds_per_job, error) &&
                     ra_json_read_words(node, "args", slurm->args, error));
}

static bool read_scan(RaPlan *plan, GError **error)
{
    const cJSON *scan = ra_json_get(plan->document, "scan");
    const GArray *subjects = g_array_index(plan->sides, RaSide, 0).subjects;
    plan->scans = scan && !cJSON_IsFalse(scan);
    if (plan->scans && !g_array_index(subjects, RaSubject, 0).path)
        return ra_fail(error, "the plan has no model");
    if (!scan || cJSON_IsBool(scan))
        return true;
    if (!ra_json_check_keys(scan, (const char *[]){"against", NULL}, NULL, error))
        return false;
    const cJSON *against = ra_json_get(scan, "against");
    const char *path = NULL;
    if (!cJSON_IsObject(against))
        return ra_json_read_text(scan, "against", &path, error);
    for (const cJSON *node = against->child; node; node = node->next) {
        guint i = 0;
        while (i < subjects->len &&
               g_strcmp0(g_array_index(subjects, RaSubject, i).model, node->string) != 0)
            i++;
        if (i == subjects->len)
            return ra_fail(error, "against: there is no model \"%s\"", node->string);
        if (!ra_json_read_text(against, node->string, &path, error))
            return false;
    }
    return true;
}

static bool read_plan(RaPlan *plan, GError **error)
{
    static const char *const keys[] = {
        "schema",  "$schema",    "measurements", "audit",  "gate", "reference",
        "policy",  "tolerance",  "rounds",       "warmup", "seed", "timeout",
        "retries", "time_limit", "cache",        "slurm",  "scan", NULL};
    const cJSON *document = plan->document;
    const char *schema = RA_PLAN_SCHEMA;
    if (!ra_json_read_text(document, "schema", &schema, error))
        return false;
    if (!g_str_equal(schema, RA_PLAN_SCHEMA))
        return ra_fail(error, "schema: this version reads " RA_PLAN_SCHEMA ", not %s", schema);
    if (!ra_json_check_keys(document, side_keys, keys, error) ||
        !check_surroundings(document, error) || !read_sides(plan, error) ||
        !read_measurements(plan, error))
        return false;
    if (!read_slurm(ra_json_get(document, "slurm"), &plan->slurm, error))
        return ra_fail_at(error, "slurm");
    if (!read_scan(plan, error))
        return ra_fail_at(error, "scan");
    plan->rounds = plan->is_gate ? 64 : 5;
    return ra_json_read_count(document, "rounds", 1, MOST_ROUNDS, &plan->rounds, error) &&
           ra_json_read_count(document, "warmup", 1, MOST_ROUNDS, &plan->warmup, error) &&
           ra_json_read_count(document, "seed", 1, G_MAXINT, &plan->seed, error) &&
           ra_json_read_seconds(document, "time_limit", &plan->time_limit, error) &&
           ra_json_read_text(document, "cache", &plan->cache, error) &&
           ra_json_read_text(document, "reference", &plan->reference, error) &&
           (!plan->reference || check_arm(plan, plan->reference, error) ||
            ra_fail_at(error, "reference"));
}

RaPlan *ra_plan_new(cJSON *document, const char *folder, GError **error)
{
    g_autoptr(RaPlan) plan = g_new(RaPlan, 1);
    *plan = (RaPlan){
        .document = document,
        .folder = g_strdup(folder),
        .sides = g_array_new(FALSE, FALSE, sizeof(RaSide)),
        .measurements = g_array_new(FALSE, FALSE, sizeof(RaMeasurement)),
        .warmup = 1,
        .time_limit = INFINITY,
        .slurm = {.rounds_per_job = 4, .args = g_ptr_array_new_with_free_func(g_free)},
    };
    return read_plan(plan, error) ? g_steal_pointer(&plan) : NULL;
}

void ra_plan_free(RaPlan *plan)
{
    for (guint i = 0; i < plan->sides->len; i++) {
        g_free(g_array_index(plan->sides, RaSide, i).id);
        g_array_unref(g_array_index(plan->sides, RaSide, i).subjects);
    }
    for (guint i = 0; i < plan->measurements->len; i++)
        g_ptr_array_unref(g_array_index(plan->measurements, RaMeasurement, i).arms);
    g_ptr_array_unref(plan->slurm.args);
    g_array_unref(plan->sides);
    g_array_unref(plan->measurements);
    g_free(plan->folder);
    cJSON_Delete(plan->document);
    g_free(plan);
}

char *ra_plan_resolve(const RaPlan *plan, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(plan->folder, path, NULL);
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
