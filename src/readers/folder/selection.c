#include "readers/folder/selection.h"

#include "base/glob_set.h"
#include "readers/folder/archives.h"
#include "readers/folder/path_fields.h"

#include <string.h>

/* The globs of one flag. */
typedef struct {
    GPtrArray *patterns; /* each glob as it must match "/PATH/" */
    RaGlobSet *set;
    GHashTable *spellings; /* the set of the globs as they were given */
} Globs;

static char *pattern_of(const char *glob)
{
    bool is_from_top = g_str_has_prefix(glob, "./");
    bool is_anywhere = g_str_has_prefix(glob, "**/");
    g_autofree char *core = g_strdup(glob + (is_from_top ? 2 : 0) + (is_anywhere ? 3 : 0));
    if (g_str_has_suffix(core, "/"))
        core[strlen(core) - 1] = '\0';
    is_anywhere |= !is_from_top && !strchr(core, '/');
    return g_strconcat(is_anywhere ? "*/" : "/", core, "/*", NULL);
}

static Globs prepare_globs(char **given)
{
    Globs globs = {.patterns = g_ptr_array_new_with_free_func(g_free),
                   .spellings = g_hash_table_new(g_str_hash, g_str_equal)};
    for (; given && *given; given++) {
        g_ptr_array_add(globs.patterns, pattern_of(*given));
        g_hash_table_add(globs.spellings, *given);
    }
    globs.set = ra_glob_set_new(globs.patterns);
    return globs;
}

static void clear_globs(Globs *globs)
{
    ra_glob_set_free(globs->set);
    g_ptr_array_unref(globs->patterns);
    g_hash_table_unref(globs->spellings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Globs, clear_globs)

/* `matched` is as in ra_glob_set_match(). */
static bool any_glob_matches(const Globs *globs, const RaFileEntry *entry, bool *matched)
{
    const char *const names[] = {entry->name, entry->stored_name};
    bool matches = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
        g_autofree char *path = g_strconcat("/", names[i], "/", NULL);
        matches |= ra_glob_set_match(globs->set, path, matched);
    }
    return matches;
}

static bool is_named_in(const Globs *globs, const char *name)
{
    const char *slash = strrchr(name, '/');
    return g_hash_table_contains(globs->spellings, name) ||
           (slash && g_hash_table_contains(globs->spellings, slash + 1));
}

static void apply(GArray *entries, char **included, char **excluded)
{
    g_auto(Globs) include = prepare_globs(included);
    g_auto(Globs) exclude = prepare_globs(excluded);
    for (guint i = 0; i < entries->len; i++) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        if (entry->is_named)
            continue;
        entry->is_wanted = is_named_in(&include, entry->name);
        if (any_glob_matches(&exclude, entry, NULL) ||
            (include.patterns->len > 0 && !any_glob_matches(&include, entry, NULL)))
            entry->use = RA_FILE_EXCLUDED;
    }
}

GArray *ra_selection_list(const char *const *paths, const RaReadOptions *options, GError **error)
{
    GArray *entries = ra_listing_new(paths, error);
    if (!entries)
        return NULL;
    /* An archive that is excluded is not opened, but any other may hold what --include names. */
    apply(entries, NULL, options->exclude);
    ra_archives_unpack(entries);
    apply(entries, options->include, options->exclude);
    return entries;
}

static bool check_globs(const char *flag, char **given, const GPtrArray *entries, GError **error)
{
    g_auto(Globs) globs = prepare_globs(given);
    g_autofree bool *matched = g_new0(bool, globs.patterns->len + 1);
    const RaFileEntry *example = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const RaFileEntry *entry = entries->pdata[i];
        if (entry->is_named)
            continue;
        any_glob_matches(&globs, entry, matched);
        example = example && example->use != RA_FILE_HIDDEN ? example : entry;
    }
    for (guint i = 0; given && given[i]; i++) {
        if (!example)
            return ra_fail(error,
                           "%s '%s' matches no file: it chooses among the files of a directory, "
                           "and no run is a directory with files",
                           flag, given[i]);
        if (!matched[i])
            return ra_fail(error,
                           "%s '%s' matches no file. Give a path inside a run's directory, such as "
                           "%s",
                           flag, given[i], example->name);
    }
    return true;
}

static bool check_fields(const char *text, const GPtrArray *entries, GError **error)
{
    g_autoptr(RaPathPattern) pattern = ra_path_pattern_new(text, error);
    if (!pattern)
        return false;
    const RaFileEntry *example = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const RaFileEntry *entry = entries->pdata[i];
        if (entry->use != RA_FILE_RESULTS)
            continue;
        if (ra_path_pattern_matches(pattern, entry))
            return true;
        example = entry;
    }
    return ra_fail(error,
                   "--fields '%s' matches no file. It must match the end of a file's path, with "
                   "the extension%s%s",
                   text, example ? ". One path is " : "", example ? example->path : "");
}

bool ra_selection_check(const char *const *paths, const RaReadOptions *options, GError **error)
{
    if (!options->include && !options->exclude && !options->fields)
        return true;
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (; *paths; paths++) {
        if (!g_str_equal(*paths, "-") && !g_file_test(*paths, G_FILE_TEST_EXISTS))
            return true; /* reading will report the missing run, which is the real fault */
        GArray *listing = ra_selection_list((const char *[]){*paths, NULL}, options, error);
        if (!listing)
            return false;
        g_ptr_array_add(listings, listing);
        for (guint i = 0; i < listing->len; i++)
            g_ptr_array_add(entries, &g_array_index(listing, RaFileEntry, i));
    }
    return check_globs("--include", options->include, entries, error) &&
           check_globs("--exclude", options->exclude, entries, error) &&
           (!options->fields || check_fields(options->fields, entries, error));
}
