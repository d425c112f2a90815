#include "launch/inputs.h"

#include "base/digest.h"
#include "base/text.h"
#include "launch/journal/journal.h"
#include "launch/process/plugin_search.h"

#include <sys/stat.h>

enum { MAX_FOLDER_DEPTH = 16 }; /* symbolic links may form a cycle */

typedef struct {
    char *digest;
    struct stat status;
} HashedFile;

struct RaInputHashes {
    GHashTable *files;  /* path -> HashedFile */
    GHashTable *inputs; /* path of a file or folder -> its digest when first hashed */
};

static void free_hashed_file(void *data)
{
    g_free(((HashedFile *)data)->digest);
    g_free(data);
}

RaInputHashes *ra_input_hashes_new(void)
{
    RaInputHashes *hashes = g_new(RaInputHashes, 1);
    *hashes =
        (RaInputHashes){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_hashed_file),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return hashes;
}

void ra_input_hashes_free(RaInputHashes *hashes)
{
    g_hash_table_unref(hashes->files);
    g_hash_table_unref(hashes->inputs);
    g_free(hashes);
}

static bool is_unmodified(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           before->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           before->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

static const char *hash_file(RaInputHashes *hashes, const char *path, GError **error)
{
    HashedFile now = {0};
    const HashedFile *cached = g_hash_table_lookup(hashes->files, path);
    if (stat(path, &now.status) == 0 && cached && is_unmodified(&cached->status, &now.status))
        return cached->digest;
    now.digest = ra_digest_file(path, error);
    if (now.digest)
        g_hash_table_insert(hashes->files, g_strdup(path), g_memdup2(&now, sizeof now));
    return now.digest;
}

/* Skips hidden files, Python caches and the output folders of runs. */
static bool list_files(const char *root, const char *subfolder, guint depth, GPtrArray *names,
                       GError **error)
{
    g_autofree char *folder = g_build_filename(root, subfolder, NULL);
    if (depth > MAX_FOLDER_DEPTH)
        return ra_fail(error,
                       "%s: the folder is nested more than %d levels deep. Check for a cycle of "
                       "symbolic links",
                       folder, MAX_FOLDER_DEPTH);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (*name == '.' || g_str_equal(name, "__pycache__"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *relative = g_build_filename(subfolder, name, NULL);
        g_autofree char *journal = g_build_filename(path, RA_JOURNAL_NAME, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(names, g_steal_pointer(&relative));
        else if (!g_file_test(journal, G_FILE_TEST_EXISTS) &&
                 !list_files(root, relative, depth + 1, names, error))
            return false;
    }
    return listing;
}

static char *hash_current_contents(RaInputHashes *hashes, const char *path, GError **error)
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
    if (!digest && (digest = hash_current_contents(hashes, path, error)))
        g_hash_table_insert(hashes->inputs, g_strdup(path), digest);
    return digest;
}

bool ra_input_has_changed(RaInputHashes *hashes, const char *path)
{
    g_autofree char *digest = hash_current_contents(hashes, path, NULL);
    return g_strcmp0(digest, g_hash_table_lookup(hashes->inputs, path)) != 0;
}

GArray *ra_task_inputs(const RaTask *task, const RaPlan *plan)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(RaInput));
    g_autofree char *model = task->variant.path ? ra_plan_resolve(plan, task->variant.path) : NULL;
    if (model && g_file_test(model, G_FILE_TEST_EXISTS))
        g_array_append_vals(inputs, &(RaInput){"model", "file", task->variant.path}, 1);
    if (!ra_plugin_is_shipped(task->plugin))
        g_array_append_vals(inputs, &(RaInput){"software", "plugin", task->plugin}, 1);
    const cJSON *described = ra_json_get(task->description, "inputs");
    for (const cJSON *section = described ? described->child : NULL; section;
         section = section->next)
        for (const cJSON *input = section->child; input; input = input->next)
            g_array_append_vals(inputs,
                                &(RaInput){section->string, input->string, input->valuestring}, 1);
    return inputs;
}
