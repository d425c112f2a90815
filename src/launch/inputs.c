#include "launch/inputs.h"

#include "base/digest.h"
#include "base/os/file_watcher.h"
#include "base/os/folder.h"
#include "base/text.h"
#include "launch/journal/journal.h"
#include "launch/process/plugin_search.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_FOLDER_DEPTH = 16 }; /* symbolic links may form a cycle */

/* What changes whenever a file is written or replaced, even by the same bytes. */
typedef struct {
    guint64 device, inode, size, changed_seconds, changed_nanoseconds;
    RaFileEvents events;
} Stamp;

typedef struct {
    char *digest;
    Stamp stamp;
} HashedFile;

struct RaInputHashes {
    GHashTable *files;  /* path -> HashedFile */
    GHashTable *inputs; /* path of a file or folder -> its digest when first hashed */
    RaFileWatcher *watcher;
};

static void free_hashed_file(void *data)
{
    g_free(((HashedFile *)data)->digest);
    g_free(data);
}

RaInputHashes *ra_input_hashes_new(void)
{
    RaInputHashes *hashes = g_new(RaInputHashes, 1);
    *hashes = (RaInputHashes){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_hashed_file),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), ra_file_watcher_new()};
    return hashes;
}

void ra_input_hashes_free(RaInputHashes *hashes)
{
    g_hash_table_unref(hashes->files);
    g_hash_table_unref(hashes->inputs);
    ra_file_watcher_free(hashes->watcher);
    g_free(hashes);
}

static Stamp stamp_of(const struct stat *status)
{
    return (Stamp){status->st_dev,
                   status->st_ino,
                   (guint64)status->st_size,
                   (guint64)status->st_ctim.tv_sec,
                   (guint64)status->st_ctim.tv_nsec,
                   {0}};
}

/* Also appends the file's Stamp to `stamps`. */
static const char *hash_file(RaInputHashes *hashes, const char *path, GArray *stamps,
                             GError **error)
{
    struct stat status;
    HashedFile now = {.stamp = stat(path, &status) == 0 ? stamp_of(&status) : (Stamp){0}};
    now.stamp.events = ra_file_watcher_count(hashes->watcher, path);
    g_array_append_val(stamps, now.stamp);
    const HashedFile *cached = g_hash_table_lookup(hashes->files, path);
    if (cached && memcmp(&cached->stamp, &now.stamp, sizeof now.stamp) == 0)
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

/* Appends to `stamps` the Stamp of each file, and of `path` itself if it is a symbolic link. */
static char *hash_current_contents(RaInputHashes *hashes, const char *path, GArray *stamps,
                                   GError **error)
{
    struct stat link;
    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode))
        g_array_append_vals(stamps, (Stamp[]){stamp_of(&link)}, 1);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(hash_file(hashes, path, stamps, error));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!list_files(path, "", 0, names, error))
        return NULL;
    g_ptr_array_sort(names, ra_text_compare);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        const char *digest = hash_file(hashes, file, stamps, error);
        if (!digest)
            return NULL;
        g_string_append_printf(lines, "%s  %s\n", digest, (const char *)names->pdata[i]);
    }
    return ra_digest_sha256(lines->str, lines->len);
}

const char *ra_input_hash(RaInputHashes *hashes, const char *path, GError **error)
{
    char *digest = g_hash_table_lookup(hashes->inputs, path);
    g_autoptr(GArray) stamps = g_array_new(FALSE, FALSE, sizeof(Stamp));
    if (!digest && (digest = hash_current_contents(hashes, path, stamps, error)))
        g_hash_table_insert(hashes->inputs, g_strdup(path), digest);
    return digest;
}

/* The state of one input at one moment. */
typedef struct {
    char *name; /* as the plan or the plugin gives it */
    char *path;
    bool has_changed; /* its contents are not those that were first hashed */
    GArray *stamps;
} Snapshot;

struct RaInputWatch {
    RaInputHashes *hashes;
    GArray *before; /* Snapshot */
};

static Snapshot take_snapshot(RaInputHashes *hashes, const char *name, const char *path)
{
    GArray *stamps = g_array_new(FALSE, FALSE, sizeof(Stamp));
    g_autofree char *digest = hash_current_contents(hashes, path, stamps, NULL);
    bool has_changed = g_strcmp0(digest, g_hash_table_lookup(hashes->inputs, path)) != 0;
    return (Snapshot){g_strdup(name), g_strdup(path), has_changed, stamps};
}

static void clear_snapshot(void *data)
{
    Snapshot *snapshot = data;
    g_free(snapshot->name);
    g_free(snapshot->path);
    g_array_unref(snapshot->stamps);
}

RaInputWatch *ra_input_watch_begin(RaInputHashes *hashes, const RaTask *task)
{
    RaInputWatch *watch = g_new(RaInputWatch, 1);
    *watch = (RaInputWatch){hashes, g_array_new(FALSE, FALSE, sizeof(Snapshot))};
    g_array_set_clear_func(watch->before, clear_snapshot);
    g_autoptr(GArray) inputs = ra_task_inputs(task);
    /* A model that has been moved away is not among the inputs any more. */
    if (task->variant.path)
        g_array_append_vals(inputs, &(RaInput){.path = task->variant.path}, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < inputs->len; i++) {
        const char *name = g_array_index(inputs, RaInput, i).path;
        g_autofree char *path = ra_path_resolve(task->folder, name);
        if (g_hash_table_contains(hashes->inputs, path) && g_hash_table_add(seen, (char *)name))
            g_array_append_vals(watch->before, (Snapshot[]){take_snapshot(hashes, name, path)}, 1);
    }
    return watch;
}

/* A new change time counts as a write, unless chmod, touch or a hard link was seen to move it. */
static bool was_rewritten(const Stamp *before, const Stamp *after)
{
    bool has_new_time = before->changed_seconds != after->changed_seconds ||
                        before->changed_nanoseconds != after->changed_nanoseconds;
    return before->device != after->device || before->inode != after->inode ||
           before->size != after->size ||
           before->events.replacements != after->events.replacements ||
           (has_new_time && after->events.attribute_changes <= before->events.attribute_changes);
}

static bool was_any_rewritten(const GArray *before, const GArray *after)
{
    bool found = before->len != after->len;
    for (guint i = 0; !found && i < before->len; i++)
        found = was_rewritten(&g_array_index(before, Stamp, i), &g_array_index(after, Stamp, i));
    return found;
}

GPtrArray *ra_input_watch_end(const RaInputWatch *watch)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < watch->before->len; i++) {
        const Snapshot *before = &g_array_index(watch->before, Snapshot, i);
        Snapshot after = take_snapshot(watch->hashes, before->name, before->path);
        if (before->has_changed || after.has_changed)
            g_ptr_array_add(messages, g_strconcat(before->name, " changed during the study", NULL));
        else if (was_any_rewritten(before->stamps, after.stamps))
            g_ptr_array_add(messages,
                            g_strconcat(before->name,
                                        " was modified or replaced during a launch, although it "
                                        "has its old contents now. Use a copy that nothing else "
                                        "writes to",
                                        NULL));
        clear_snapshot(&after);
    }
    return messages;
}

void ra_input_watch_free(RaInputWatch *watch)
{
    g_array_unref(watch->before);
    g_free(watch);
}

GArray *ra_task_inputs(const RaTask *task)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(RaInput));
    g_autofree char *model =
        task->variant.path ? ra_path_resolve(task->folder, task->variant.path) : NULL;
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
