#include "plan/task.h"

#include "base/json/print.h"
#include "base/number.h"
#include "base/os/command_line.h"

static void free_task(void *data)
{
    RaTask *task = data;
    g_free(task->label);
    g_free(task->scope);
    g_strfreev(task->environment);
    cJSON_Delete(task->request);
    g_free(task->plugin);
    g_free(task->server);
    cJSON_Delete(task->description);
    g_free(task);
}

static char **apply_surroundings(const RaPlan *plan, const cJSON *owner, char **environment)
{
    const cJSON *env = ra_json_get(owner, "env");
    for (const cJSON *node = env ? env->child : NULL; node; node = node->next) {
        RaNumberText number = ra_number_exact(node->valuedouble);
        environment =
            cJSON_IsNull(node)
                ? g_environ_unsetenv(environment, node->string)
                : g_environ_setenv(environment, node->string,
                                   cJSON_IsString(node) ? node->valuestring : number.text, TRUE);
    }
    g_autoptr(GPtrArray) folders = ra_plan_path(plan, owner, NULL);
    for (guint i = folders->len; i-- > 0;) {
        g_autofree char *path =
            g_strjoin(":", folders->pdata[i], g_environ_getenv(environment, "PATH"), NULL);
        environment = g_environ_setenv(environment, "PATH", path, TRUE);
    }
    return environment;
}

static cJSON *merged_settings(const RaMeasurement *measurement, const RaSide *side)
{
    cJSON *settings =
        measurement->settings ? cJSON_Duplicate(measurement->settings, true) : cJSON_CreateObject();
    const cJSON *own = ra_json_get(ra_json_get(side->overrides, "settings"), measurement->name);
    for (const cJSON *node = own ? own->child : NULL; node; node = node->next) {
        cJSON_DeleteItemFromObjectCaseSensitive(settings, node->string);
        cJSON_AddItemToObject(settings, node->string, cJSON_Duplicate(node, true));
    }
    return settings;
}

static cJSON *new_request(const RaPlan *plan, const RaTask *task)
{
    g_autofree char *usual_cache = g_build_filename(g_get_user_cache_dir(), "reproaudit", NULL);
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "measurement", task->measurement->name);
    ra_json_add_string(request, "model", task->subject.path);
    /* The first side's, so that a gate holds the base and the head to the same one. */
    ra_json_add_string(request, "reference", ra_plan_reference(plan, 0, task->subject.model)->path);
    cJSON_AddStringToObject(request, "cache", plan->cache ? plan->cache : usual_cache);
    cJSON_AddItemToObject(
        request, "settings",
        merged_settings(task->measurement, &g_array_index(plan->sides, RaSide, task->side)));
    return request;
}

static void add_sides(const RaPlan *plan, RaTask common, guint subject, GPtrArray *tasks)
{
    for (guint i = 0; i < plan->sides->len; i++) {
        const RaSide *side = &g_array_index(plan->sides, RaSide, i);
        RaTask *task = g_memdup2(&common, sizeof common);
        task->side = i;
        task->subject = g_array_index(side->subjects, RaSubject, subject);
        g_autofree char *names = ra_subject_name(&task->subject, task->measurement->name, "/");
        task->label = g_strconcat(side->id, "/", names, NULL);
        task->scope = ra_subject_name(&task->subject, task->measurement->name, ".");
        char **inherited = g_environ_setenv(g_get_environ(), "PWD", plan->folder, TRUE);
        task->environment = apply_surroundings(plan, side->overrides,
                                               apply_surroundings(plan, plan->document, inherited));
        task->request = new_request(plan, task);
        g_ptr_array_add(tasks, task);
    }
}

GPtrArray *ra_tasks_new(const RaPlan *plan)
{
    GPtrArray *tasks = g_ptr_array_new_with_free_func(free_task);
    const GArray *subjects = g_array_index(plan->sides, RaSide, 0).subjects;
    RaTask common = {0};
    for (guint i = 0; i < plan->measurements->len; i++) {
        common.measurement = &g_array_index(plan->measurements, RaMeasurement, i);
        GPtrArray *arms = common.measurement->arms;
        for (guint j = 0; j < subjects->len; j++) {
            const RaSubject *subject = &g_array_index(subjects, RaSubject, j);
            common.block += j == 0 || subject->model != subject[-1].model;
            if (arms->len == 0 || (subject->arm && g_ptr_array_find_with_equal_func(
                                                       arms, subject->arm, g_str_equal, NULL)))
                add_sides(plan, common, j, tasks);
        }
    }
    return tasks;
}

typedef struct {
    double lots[3]; /* of the block, the arm and the side */
    RaTask *task;
} Draw;

static int compare_draws(const void *left, const void *right)
{
    const double *a = ((const Draw *)left)->lots;
    const double *b = ((const Draw *)right)->lots;
    int level = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[level] > b[level]) - (a[level] < b[level]);
}

GPtrArray *ra_tasks_shuffle(const GPtrArray *tasks, guint seed, guint ticket)
{
    g_autoptr(GRand) random = g_rand_new_with_seed_array((const guint32[]){seed, ticket}, 2);
    g_autoptr(GArray) draws = g_array_new(FALSE, FALSE, sizeof(Draw));
    Draw draw = {0};
    for (guint i = 0; i < tasks->len; i++) {
        RaTask *task = tasks->pdata[i];
        int first_new = !draw.task || draw.task->block != task->block ? 0 : task->side == 0 ? 1 : 2;
        for (int level = first_new; level < 3; level++)
            draw.lots[level] = g_rand_double(random);
        draw.task = task;
        g_array_append_val(draws, draw);
    }
    g_array_sort(draws, compare_draws);
    GPtrArray *order = g_ptr_array_new();
    for (guint i = 0; i < draws->len; i++)
        g_ptr_array_add(order, g_array_index(draws, Draw, i).task);
    return order;
}

RaTask *ra_tasks_leader(const GPtrArray *tasks, guint index)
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
