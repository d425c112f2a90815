#include "plan/task.h"

#include "base/json/print.h"
#include "base/number.h"
#include "base/os/command_line.h"
#include "base/os/folder.h"

static void free_task(void *data)
{
    RaTask *task = data;
    g_free(task->label);
    g_free(task->record_key);
    g_strfreev(task->environment);
    cJSON_Delete(task->request);
    g_free(task->plugin);
    g_free(task->server_plugin);
    cJSON_Delete(task->description);
    g_free(task);
}

/* Applies the "env" and "path" of `section`. Takes ownership of `environment`. */
static char **apply_environment(const char *folder, const cJSON *section, char **environment)
{
    const cJSON *env = ra_json_get(section, "env");
    for (const cJSON *node = env ? env->child : NULL; node; node = node->next) {
        RaNumberText number = ra_number_exact(node->valuedouble);
        environment =
            cJSON_IsNull(node)
                ? g_environ_unsetenv(environment, node->string)
                : g_environ_setenv(environment, node->string,
                                   cJSON_IsString(node) ? node->valuestring : number.text, TRUE);
    }
    g_autoptr(GPtrArray) folders = ra_plan_path_folders(folder, section, NULL);
    for (guint i = folders->len; i-- > 0;) {
        g_autofree char *path =
            g_strjoin(":", folders->pdata[i], g_environ_getenv(environment, "PATH"), NULL);
        environment = g_environ_setenv(environment, "PATH", path, TRUE);
    }
    return environment;
}

static cJSON *merged_settings(const RaMeasurement *measurement, const RaPlannedRun *run)
{
    cJSON *settings =
        measurement->settings ? cJSON_Duplicate(measurement->settings, true) : cJSON_CreateObject();
    const cJSON *overrides =
        ra_json_get(ra_json_get(run->overrides, "settings"), measurement->name);
    for (const cJSON *node = overrides ? overrides->child : NULL; node; node = node->next) {
        cJSON_DeleteItemFromObjectCaseSensitive(settings, node->string);
        cJSON_AddItemToObject(settings, node->string, cJSON_Duplicate(node, true));
    }
    return settings;
}

/* Always the first run's reference, so that the base and head of a gate use the same one. */
static char *reference_for(const RaPlan *plan, const RaTask *task)
{
    const char *reference = ra_plan_reference(plan, 0, task->variant.model)->path;
    const char *folder = ra_plan_run(plan, 0)->folder;
    g_autofree char *path = reference ? ra_path_resolve(folder, reference) : NULL;
    bool is_elsewhere = path && !g_str_equal(folder, task->folder) && ra_path_exists(path);
    return g_strdup(is_elsewhere ? path : reference);
}

static char *cache_for(const RaPlan *plan, const RaTask *task)
{
    if (!plan->cache)
        return ra_plan_default_cache();
    return g_str_equal(task->folder, plan->folder) ? g_strdup(plan->cache)
                                                   : ra_path_resolve(plan->folder, plan->cache);
}

static cJSON *new_request(const RaPlan *plan, const RaTask *task)
{
    g_autofree char *reference = reference_for(plan, task);
    g_autofree char *cache = cache_for(plan, task);
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "measurement", task->measurement->name);
    ra_json_add_string(request, "model", task->variant.path);
    ra_json_add_string(request, "reference", reference);
    cJSON_AddStringToObject(request, "cache", cache);
    cJSON_AddItemToObject(request, "settings",
                          merged_settings(task->measurement, ra_plan_run(plan, task->run_index)));
    return request;
}

static void add_task_for_each_run(const RaPlan *plan, RaTask common, guint variant_index,
                                  GPtrArray *tasks)
{
    for (guint i = 0; i < plan->runs->len; i++) {
        const RaPlannedRun *run = ra_plan_run(plan, i);
        RaTask *task = g_memdup2(&common, sizeof common);
        task->run_index = i;
        task->folder = run->folder;
        task->variant = g_array_index(run->variants, RaModelVariant, variant_index);
        g_autofree char *names = ra_variant_name(&task->variant, task->measurement->name, "/");
        task->label = g_strconcat(run->id, "/", names, NULL);
        task->record_key = ra_variant_name(&task->variant, task->measurement->name, ".");
        char **inherited = g_environ_setenv(g_get_environ(), "PWD", run->folder, TRUE);
        task->environment = apply_environment(
            run->folder, run->overrides, apply_environment(run->folder, plan->document, inherited));
        task->request = new_request(plan, task);
        g_ptr_array_add(tasks, task);
    }
}

GPtrArray *ra_tasks_new(const RaPlan *plan)
{
    GPtrArray *tasks = g_ptr_array_new_with_free_func(free_task);
    const GArray *variants = ra_plan_run(plan, 0)->variants;
    RaTask common = {0};
    for (guint i = 0; i < plan->measurements->len; i++) {
        common.measurement = &g_array_index(plan->measurements, RaMeasurement, i);
        GPtrArray *arms = common.measurement->arms;
        for (guint j = 0; j < variants->len; j++) {
            const RaModelVariant *variant = &g_array_index(variants, RaModelVariant, j);
            if (j == 0 || variant->model != variant[-1].model)
                common.block++;
            if (arms->len == 0 || (variant->arm && g_ptr_array_find_with_equal_func(
                                                       arms, variant->arm, g_str_equal, NULL)))
                add_task_for_each_run(plan, common, j, tasks);
        }
    }
    return tasks;
}

RaTask *ra_tasks_first_in_block(const GPtrArray *tasks, guint index)
{
    RaTask *const *task = (RaTask *const *)tasks->pdata;
    while (index > 0 && task[index - 1]->block == task[index]->block)
        index--;
    return task[index];
}

GPtrArray *ra_task_commands(const RaTask *task, const char *key)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const cJSON *commands = ra_json_get(task->description, key);
    for (const cJSON *command = commands ? commands->child : NULL; command;
         command = command->next) {
        g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
        for (const cJSON *word = command->child; word; word = word->next)
            g_ptr_array_add(words, cJSON_IsString(word) ? g_strdup(word->valuestring)
                                                        : ra_json_canonical(word));
        g_ptr_array_add(words, NULL);
        g_ptr_array_add(lines, cJSON_IsString(command)
                                   ? g_strdup(command->valuestring)
                                   : ra_command_line((const char *const *)words->pdata));
    }
    return lines;
}
