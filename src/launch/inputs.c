#include "launch/inputs.h"

#include "base/digest.h"
#include "base/text.h"
#include "launch/journal/journal.h"
#include "launch/process/plugin_call.h"

#include <sys/stat.h>

enum { DEEPEST_FOLDER = 16 }; /* links may lead in a circle */

typedef struct {
    char *digest;
    struct stat status;
} Known;

struct RaInputHashes {
    GHashTable *files;  /* a path to Known */
    GHashTable *inputs; /* a path to its digest when it was first asked for */
};

static void free_known(void *data)
{
    g_free(((Known *)data)->digest);
    g_free(data);
}

RaInputHashes *ra_input_hashes_new(void)
{
    RaInputHashes *hashes = g_new(RaInputHashes, 1);
    *hashes = (RaInputHashes){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_known),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return hashes;
}

void ra_input_hashes_free(RaInputHashes *hashes)
{
    g_hash_table_unref(hashes->files);
    g_hash_table_unref(hashes->inputs);
    g_free(hashes);
}

static bool is_untouched(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static const char *hash_file(RaInputHashes *hashes, const char *path, GError **error)
{
    Known now = {0};
    const Known *known = g_hash_table_lookup(hashes->files, path);
    if (stat(path, &now.status) == 0 && known && is_untouched(&known->status, &now.status))
        return known->digest;
    now.digest = ra_digest_file(path, error);
    if (now.digest)
        g_hash_table_insert(hashes->files, g_strdup(path), g_memdup2(&now, sizeof now));
    return now.digest;
}

static bool list_files(const char *root, const char *inner, guint depth, GPtrArray *names,
                       GError **error)
{
    g_autofree char *folder = g_build_filename(root, inner, NULL);
    if (depth > DEEPEST_FOLDER)
        return ra_fail(error, "%s: is more than %d folders deep", folder, DEEPEST_FOLDER);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (*name == '.' || g_str_equal(name, "__pycache__"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *relative = g_build_filename(inner, name, NULL);
        g_autofree char *journal = g_build_filename(path, RA_JOURNAL_NAME, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(names, g_steal_pointer(&relative));
        else if (!g_file_test(journal, G_FILE_TEST_EXISTS) &&
                 !list_files(root, relative, depth + 1, names, error))
            return false;
    }
    return listing;
}

static char *hash_now(RaInputHashes *hashes, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(hash_file(hashes, path, error));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!list_files(path, "", 0, names, error))
        return NULL;
    g_ptr_array_sort(names, ra_text_compare);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        const char *digest = hash_file(hashes, file, error);
        if (!digest)
            return NULL;
        g_string_append_printf(lines, "%s  %s\n", digest, (const char *)names->pdata[i]);
    }
    return ra_digest_sha256(lines->str, lines->len);
}

const char *ra_input_hash(RaInputHashes *hashes, const char *path, GError **error)
{
    char *digest = g_hash_table_lookup(hashes->inputs, path);
    if (!digest && (digest = hash_now(hashes, path, error)))
        g_hash_table_insert(hashes->inputs, g_strdup(path), digest);
    return digest;
}

bool ra_input_has_changed(RaInputHashes *hashes, const char *path)
{
    g_autofree char *digest = hash_now(hashes, path, NULL);
    return g_strcmp0(digest, g_hash_table_lookup(hashes->inputs, path)) != 0;
}

GArray *ra_task_inputs(const RaTask *task, const RaPlan *plan)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(RaInput));
    g_autofree char *model = task->subject.path ? ra_plan_resolve(plan, task->subject.path) : NULL;
    if (model && g_file_test(model, G_FILE_TEST_EXISTS))
        g_array_append_vals(inputs, &(RaInput){"model", "file", task->subject.path}, 1);
    if (!ra_plugin_is_shipped(task->plugin))
        g_array_append_vals(inputs, &(RaInput){"software", "plugin", task->plugin}, 1);
    const cJSON *named = ra_json_get(task->description, "inputs");
    for (const cJSON *section = named ? named->child : NULL; section; section = section->next)
        for (const cJSON *input = section->child; input; input = input->next)
            g_array_append_vals(inputs,
                                &(RaInput){section->string, input->string, input->valuestring}, 1);
    return inputs;
}
