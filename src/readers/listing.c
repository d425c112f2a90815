#include "readers/listing.h"

#include <string.h>

static void clear_entry(void *pointer)
{
    RaFileEntry *entry = pointer;
    g_free(entry->path);
    g_free(entry->name);
    g_free(entry->log_path);
}

static bool add_directory(GArray *entries, const char *path, const char *name, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, error);
    if (!directory)
        return false;
    for (const char *child; (child = g_dir_read_name(directory));) {
        if (*child == '.')
            continue;
        g_autofree char *display_name = g_filename_display_name(child);
        RaFileEntry entry = {.path = g_build_filename(path, child, NULL),
                             .name = g_build_filename(name, display_name, NULL)};
        if (!g_file_test(entry.path, G_FILE_TEST_IS_DIR) ||
            g_file_test(entry.path, G_FILE_TEST_IS_SYMLINK)) {
            g_array_append_val(entries, entry);
        } else {
            bool ok = add_directory(entries, entry.path, entry.name, error);
            clear_entry(&entry);
            if (!ok)
                return false;
        }
        if (entries->len > RA_MAX_FILES)
            return ra_fail(error, "%s: more files than the limit of %d", path, RA_MAX_FILES);
    }
    return true;
}

typedef enum { STDOUT, STDERR } Stream;

/* Returns the part of `path` that a launch's stdout and stderr files share: x for x.stdout.csv,
 * x.stderr or x.err. Returns NULL if `path` is not named like a file of `stream`. */
static char *stem_of(const char *path, Stream stream)
{
    static const char *const markers[][2] = {{"stdout", "stderr"}, {".out", ".err"}};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        const char *marker = g_strrstr(path, markers[i][stream]);
        const char *rest = marker ? marker + strlen(markers[i][stream]) : NULL;
        if (rest && (!*rest || (*rest == '.' && !strpbrk(rest + 1, "./"))))
            return g_strndup(path, (gsize)(marker - path));
    }
    return NULL;
}

/* Attaches each stderr file to the stdout file of the same launch. A program that writes to both
 * streams would look truncated if either file were read alone. */
static GArray *pair_streams(GArray *entries)
{
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        char *stem = stem_of(entry->path, STDOUT);
        if (stem)
            g_hash_table_insert(outputs, stem, entry);
    }
    for (guint i = 0; i < entries->len; i++) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        g_autofree char *stem = stem_of(entry->path, STDERR);
        RaFileEntry *output = stem ? g_hash_table_lookup(outputs, stem) : NULL;
        if (output && output != entry && !output->log_path && !entry->log_path)
            output->log_path = g_steal_pointer(&entry->path);
    }
    GArray *paired = g_array_new(FALSE, FALSE, sizeof(RaFileEntry));
    g_array_set_clear_func(paired, clear_entry);
    for (guint i = 0; i < entries->len; i++) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        if (entry->path) {
            g_array_append_val(paired, *entry);
            *entry = (RaFileEntry){0};
        }
    }
    return paired;
}

static int compare_entries(const void *left, const void *right)
{
    const RaFileEntry *a = left;
    const RaFileEntry *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->path, b->path);
}

GArray *ra_listing_new(const char *const *paths, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(RaFileEntry));
    g_array_set_clear_func(entries, clear_entry);
    for (const char *const *path = paths; *path; path++) {
        if (!g_str_equal(*path, "-") && g_file_test(*path, G_FILE_TEST_IS_DIR)) {
            if (!add_directory(entries, *path, "", error))
                return NULL;
            continue;
        }
        RaFileEntry entry = {g_strdup(*path), g_filename_display_basename(*path), NULL, true};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return pair_streams(entries);
}
