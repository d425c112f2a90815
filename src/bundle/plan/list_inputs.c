#include "bundle/plan/list_inputs.h"

#include "base/json/print.h"
#include "base/os/folder.h"
#include "bundle/privacy.h"
#include "bundle/published_plan.h"
#include "plan/revisions.h"
#include "plan/strings.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SCRIPT_BYTES = 64 << 10 };

typedef struct {
    const RaStudy *study;
    cJSON *plan;
    RaPrivacy *privacy; /* only finds out whether a script shows something private; or NULL */
    GPtrArray *folders; /* the absolute folders of "path" in the plan's folder */
    GHashTable *listed; /* the set of absolute paths */
    cJSON *list;
    GPtrArray *warnings;
} Lister;

static double size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (double)status.st_size : NAN;
}

/* The text of a small script in the plan's folder, or NULL. The caller frees it. */
static char *read_script(const Lister *lister, const char *path)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    bool is_script = ra_path_is_within(lister->study->plan->folder, path) &&
                     size_of(path) <= MAX_SCRIPT_BYTES &&
                     g_file_get_contents(path, &text, &length, NULL) && length > 0 &&
                     g_utf8_validate_len(text, length, NULL);
    return is_script ? g_steal_pointer(&text) : NULL;
}

static bool is_private(const Lister *lister, const char *text)
{
    g_autoptr(cJSON) node = cJSON_CreateObject();
    cJSON_AddStringToObject(node, "text", text);
    ra_secrets_hide_in_json(lister->study->secrets, node);
    if (lister->privacy)
        ra_privacy_hide(lister->privacy, node);
    return !g_str_equal(node->child->valuestring, text);
}

static bool is_named(const Lister *lister, const char *name)
{
    for (const cJSON *node = lister->list->child; node; node = node->next)
        if (g_str_equal(ra_json_get_string(node, "path"), name))
            return true;
    return false;
}

/* `name` is what the plan calls the file at `path`. */
static void add_input(const Lister *lister, RaInputKind kind, const char *name, const char *path)
{
    g_hash_table_add(lister->listed, g_canonicalize_filename(path, NULL));
    if (!*name || is_named(lister, name) || !g_utf8_validate(name, -1, NULL))
        return;
    RaPublishedInput input = {.path = name, .kind = kind, .bytes = size_of(path)};
    if (kind == RA_INPUT_FOLDER)
        input.is_optional = ra_json_mentions(ra_json_get(lister->plan, "path"), name);
    else if (!(input.sha256 = ra_input_hash(lister->study->hashes, path, NULL)))
        return;
    g_autofree char *text = kind == RA_INPUT_PROGRAM ? read_script(lister, path) : NULL;
    if (text && is_private(lister, text)) {
        g_ptr_array_add(lister->warnings,
                        g_strconcat(name,
                                    " is left out, because it shows a secret, a user name or "
                                    "a host. A reader will need a copy",
                                    NULL));
    } else if (text) {
        input.kind = RA_INPUT_SCRIPT;
        input.text = text;
    }
    cJSON_AddItemToArray(lister->list, ra_published_input_to_json(&input));
}

static const char *folder_with(const Lister *lister, const char *path)
{
    for (guint i = 0; i < lister->folders->len; i++)
        if (ra_path_is_within(lister->folders->pdata[i], path))
            return lister->folders->pdata[i];
    return NULL;
}

/* A program that the plan does not name was found on PATH, where the reader has their own. In a
 * folder of the plan's "path", a script is published, and for a binary the reader gives a folder.
 */
static void add_local_program(const Lister *lister, const char *relative, const char *path)
{
    const char *folder = folder_with(lister, path);
    g_autofree char *script = read_script(lister, path);
    g_autofree char *folder_name =
        folder ? ra_path_within(lister->study->plan->folder, folder) : NULL;
    if (folder_name && *folder_name && !script)
        add_input(lister, RA_INPUT_FOLDER, folder_name, folder);
    else if (folder || ra_json_mentions(lister->plan, relative))
        add_input(lister, RA_INPUT_PROGRAM, relative, path);
}

static void add_task_input(const Lister *lister, const RaTask *task, RaInput input)
{
    RaInputKind kind = g_str_equal(input.section, "software") ? RA_INPUT_PROGRAM
                       : g_str_equal(input.section, "model")  ? RA_INPUT_MODEL
                                                              : RA_INPUT_DATA;
    const RaPlan *plan = lister->study->plan;
    bool is_absolute = g_path_is_absolute(input.path);
    g_autofree char *path = ra_path_resolve(task->folder, input.path);
    bool has_own_folder = ra_run_has_own_folder(ra_plan_run(plan, task->run_index));
    if (has_own_folder && (!is_absolute || ra_path_is_within(task->folder, path)))
        return; /* it comes with that folder */
    g_autofree char *relative = has_own_folder ? NULL : ra_path_within(plan->folder, path);
    if (relative && kind == RA_INPUT_PROGRAM)
        add_local_program(lister, relative, path);
    else if (relative)
        add_input(lister, kind, relative, path);
    bool is_needed_elsewhere = !relative && kind != RA_INPUT_PROGRAM;
    if (is_needed_elsewhere ||
        ((is_absolute || !relative) && ra_json_mentions(lister->plan, input.path)))
        add_input(lister, kind, input.path, path);
}

/* A relative "path" may be in each run's own folder. Then it comes with that folder. */
static void add_folder(cJSON *node, RaStringRole role, void *data)
{
    const Lister *lister = data;
    const RaPlan *plan = lister->study->plan;
    const char *name = node->valuestring;
    g_autofree char *path = g_canonicalize_filename(name, plan->folder);
    bool is_run_folder = g_strcmp0(node->string, "folder") == 0;
    if (role != RA_STRING_FOLDER || !g_file_test(path, G_FILE_TEST_IS_DIR) ||
        (!is_run_folder && !g_path_is_absolute(name) && ra_plan_has_own_folders(plan)))
        return;
    if (is_run_folder || !ra_path_stays_inside(name))
        add_input(lister, RA_INPUT_FOLDER, name, path);
    else
        g_ptr_array_add(lister->folders, g_steal_pointer(&path));
}

/* Files that the plan names, but that no plugin has asked to be hashed. */
static void add_unhashed_file(cJSON *node, RaStringRole role, void *data)
{
    const Lister *lister = data;
    const RaPlan *plan = lister->study->plan;
    const char *name = node->valuestring;
    g_autofree char *path = g_canonicalize_filename(name, plan->folder);
    g_autofree char *in_run = ra_path_resolve(ra_plan_run(plan, 0)->folder, name);
    bool comes_with_folder =
        !g_path_is_absolute(name) && ra_plan_has_own_folders(plan) && !ra_is_copied_script(in_run);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_hash_table_contains(lister->listed, path) ||
        comes_with_folder)
        return;
    if (role == RA_STRING_SETTING)
        add_input(lister, RA_INPUT_DATA, name, path);
    else if (ra_is_script(path) || (role == RA_STRING_CODE && strchr(name, '/')))
        add_input(lister, RA_INPUT_PROGRAM, name, path);
    else if (g_hash_table_add(lister->listed, g_strdup(path))) /* it may be the command's output */
        g_ptr_array_add(lister->warnings,
                        g_strconcat(name,
                                    " is not among the inputs, so a rerun will lack it. If "
                                    "the command reads it, list it under \"data\"",
                                    NULL));
}

cJSON *ra_list_inputs(const RaStudy *study, cJSON *plan, bool hides_names, GPtrArray *warnings)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(RaPrivacy) privacy = hides_names ? ra_privacy_new(environment) : NULL;
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Lister lister = {study, plan, privacy, folders, listed, cJSON_CreateArray(), warnings};
    ra_plan_visit_strings(plan, add_folder, &lister);
    for (guint i = 0; i < study->tasks->len; i++) {
        g_autoptr(GArray) inputs = ra_task_inputs(study->tasks->pdata[i]);
        for (guint j = 0; j < inputs->len; j++)
            add_task_input(&lister, study->tasks->pdata[i], g_array_index(inputs, RaInput, j));
    }
    ra_plan_visit_strings(plan, add_unhashed_file, &lister);
    return lister.list;
}
