#include "launch/setup/own_programs.h"

#include "base/os/folder.h"

/* The absolute paths of the programs and scripts that a run hashes. NULL if a plugin does not say
 * which programs it runs. */
static GPtrArray *list_programs(const RaStudy *study, guint run_index)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    for (guint i = run_index; i < study->tasks->len; i += study->plan->runs->len) {
        const RaTask *task = study->tasks->pdata[i];
        if (!task->description)
            return NULL;
        g_autoptr(GArray) inputs = ra_task_inputs(task);
        for (guint j = 0; j < inputs->len; j++) {
            RaInput input = g_array_index(inputs, RaInput, j);
            if (g_str_equal(input.section, "software"))
                g_ptr_array_add(programs, ra_path_resolve(task->folder, input.path));
        }
    }
    return g_steal_pointer(&programs);
}

static bool is_any_within(const char *folder, const GPtrArray *programs)
{
    for (guint i = 0; i < programs->len; i++)
        if (ra_path_is_within(folder, programs->pdata[i]))
            return true;
    return false;
}

static bool check_path(const RaPlannedRun *run, const GPtrArray *programs, GError **error)
{
    g_autoptr(GPtrArray) folders = ra_plan_path_folders(run->folder, run->overrides, error);
    for (guint i = 0; i < folders->len; i++)
        if (is_any_within(folders->pdata[i], programs))
            return true;
    return folders->len == 0 ||
           ra_fail(error,
                   "path: %s contains none of the programs that the measurements run. "
                   "If a script starts the program, list the program under \"code\"",
                   (const char *)folders->pdata[0]);
}

/* An executable in or below `folder` whose name is in the set, or NULL. The caller frees it. */
static char *find_executable(const char *folder, GHashTable *names)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    char *found = NULL;
    for (const char *name; !found && listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (g_hash_table_contains(names, name) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
                found = g_steal_pointer(&path);
        } else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !g_str_equal(name, ".git")) {
            found = find_executable(path, names);
        }
    }
    return found;
}

/* A run may use its folder without any program in it, as `make bench` does. So only a program of
 * the same name shows a mistake. */
static bool check_folder(const RaPlannedRun *run, const GPtrArray *programs, GError **error)
{
    if (!ra_run_has_own_folder(run) || is_any_within(run->folder, programs))
        return true;
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < programs->len; i++)
        g_hash_table_insert(by_name, g_path_get_basename(programs->pdata[i]), programs->pdata[i]);
    g_autofree char *own = find_executable(run->folder, by_name);
    if (!own)
        return true;
    g_autofree char *name = g_path_get_basename(own);
    g_autofree char *relative = ra_path_within(run->folder, own);
    return ra_fail(error,
                   "it would run %s, and not its own ./%s. Give that path in the command, or its "
                   "folder as the plan's \"path\"",
                   (const char *)g_hash_table_lookup(by_name, name), relative);
}

bool ra_check_own_programs_are_used(const RaStudy *study, guint run_index, GError **error)
{
    const RaPlannedRun *run = ra_plan_run(study->plan, run_index);
    g_autoptr(GPtrArray) programs = list_programs(study, run_index);
    return !programs || (check_path(run, programs, error) && check_folder(run, programs, error)) ||
           ra_plan_fail_at_run(study->plan, run->id, error);
}
