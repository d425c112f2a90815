#include "readers/listing.h"

#include "base/text.h"
#include "record/context.h"

#include <string.h>

static void clear_entry(void *pointer)
{
    RaEntry *entry = pointer;
    g_free(entry->path);
    g_free(entry->name);
    g_free(entry->log_path);
}

static bool add_below(GArray *entries, const char *path, const char *name, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, error);
    if (!directory)
        return false;
    for (const char *child; (child = g_dir_read_name(directory));) {
        if (*child == '.')
            continue;
        g_autofree char *shown = g_filename_display_name(child);
        RaEntry entry = {.path = g_build_filename(path, child, NULL),
                         .name = g_build_filename(name, shown, NULL)};
        if (!g_file_test(entry.path, G_FILE_TEST_IS_DIR) ||
            g_file_test(entry.path, G_FILE_TEST_IS_SYMLINK)) {
            g_array_append_val(entries, entry);
        } else {
            bool ok = add_below(entries, entry.path, entry.name, error);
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

/* The part of `path` that a launch's two streams share: x for x.stdout.csv, x.stderr or x.err. */
static char *stem_of(const char *path, Stream stream)
{
    static const char *const marks[][2] = {{"stdout", "stderr"}, {".out", ".err"}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *mark = g_strrstr(path, marks[i][stream]);
        const char *rest = mark ? mark + strlen(marks[i][stream]) : NULL;
        if (rest && (!*rest || (*rest == '.' && !strpbrk(rest + 1, "./"))))
            return g_strndup(path, (gsize)(mark - path));
    }
    return NULL;
}

/* A program that writes to both streams looks cut short in either. */
static GArray *pair_streams(GArray *entries)
{
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        RaEntry *entry = &g_array_index(entries, RaEntry, i);
        char *stem = stem_of(entry->path, STDOUT);
        if (stem)
            g_hash_table_insert(outputs, stem, entry);
    }
    for (guint i = 0; i < entries->len; i++) {
        RaEntry *entry = &g_array_index(entries, RaEntry, i);
        g_autofree char *stem = stem_of(entry->path, STDERR);
        RaEntry *output = stem ? g_hash_table_lookup(outputs, stem) : NULL;
        if (output && output != entry && !output->log_path && !entry->log_path)
            output->log_path = g_steal_pointer(&entry->path);
    }
    GArray *paired = g_array_new(FALSE, FALSE, sizeof(RaEntry));
    g_array_set_clear_func(paired, clear_entry);
    for (guint i = 0; i < entries->len; i++) {
        RaEntry *entry = &g_array_index(entries, RaEntry, i);
        if (entry->path) {
            g_array_append_val(paired, *entry);
            *entry = (RaEntry){0};
        }
    }
    return paired;
}

static int compare_entries(const void *left, const void *right)
{
    const RaEntry *a = left;
    const RaEntry *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->path, b->path);
}

GArray *ra_listing_new(const char *const *paths, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(RaEntry));
    g_array_set_clear_func(entries, clear_entry);
    for (const char *const *path = paths; *path; path++) {
        if (!g_str_equal(*path, "-") && g_file_test(*path, G_FILE_TEST_IS_DIR)) {
            if (!add_below(entries, *path, "", error))
                return NULL;
            continue;
        }
        RaEntry entry = {g_strdup(*path), g_filename_display_basename(*path), NULL, true};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return pair_streams(entries);
}

static const char *const counter_words[] = {"r",     "run",    "rep",     "repeat", "trial",
                                            "round", "launch", "attempt", "try",    NULL};

/* 07, 2026-05-03T03, run2, or the b of a, b and c. */
static bool is_counter(const char *word)
{
    size_t letters = strcspn(word, "0123456789");
    g_autofree char *prefix = g_strndup(word, letters);
    if (!word[letters])
        return ra_text_is_any(word, counter_words) || (letters == 1 && strchr("abcde", *word));
    return (letters == 0 || ra_text_is_any(prefix, counter_words)) &&
           !word[letters + strspn(word + letters, "0123456789TZ")];
}

static bool takes_a_value(const char *word)
{
    static const char *const words[] = {"step", "epoch", "depth", "size", "bs", "np", "n", NULL};
    return ra_text_is_any(word, words) ||
           (ra_context_names_setting(word) && ra_context_role(word) != RA_ROLE_INCIDENTAL);
}

char *ra_listing_series(const char *name)
{
    static const char *const endings[] = {"stdout", "stderr", NULL};
    const char *dot = strrchr(name, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name);
    g_autofree char *stem = g_strndup(name, length);
    g_auto(GStrv) words = g_strsplit_set(stem, "-_./ :()", -1);
    GString *series = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool is_value = word > words && takes_a_value(word[-1]);
        if (**word && !ra_text_is_any(*word, endings) && (is_value || !is_counter(*word)))
            g_string_append_printf(series, series->len > 0 ? "-%s" : "%s", *word);
    }
    return g_string_free(series, FALSE);
}
