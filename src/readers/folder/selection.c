#include "readers/folder/selection.h"

#include "readers/folder/listing.h"
#include "readers/folder/path_fields.h"

#include <string.h>

static bool glob_matches(const char *glob, const char *name)
{
    bool is_from_top = g_str_has_prefix(glob, "./");
    bool is_anywhere = g_str_has_prefix(glob, "**/");
    g_autofree char *core = g_strdup(glob + (is_from_top ? 2 : 0) + (is_anywhere ? 3 : 0));
    if (g_str_has_suffix(core, "/"))
        core[strlen(core) - 1] = '\0';
    is_anywhere |= !is_from_top && !strchr(core, '/');
    g_autofree char *pattern = g_strconcat(is_anywhere ? "*/" : "/", core, "/*", NULL);
    g_autofree char *path = g_strconcat("/", name, "/", NULL);
    return g_pattern_match_simple(pattern, path);
}

static bool any_glob_matches(char **globs, const char *name)
{
    for (; globs && *globs; globs++)
        if (glob_matches(*globs, name))
            return true;
    return false;
}

static bool is_named_in(char **globs, const char *name)
{
    const char *slash = strrchr(name, '/');
    return globs && (g_strv_contains((const char *const *)globs, name) ||
                     (slash && g_strv_contains((const char *const *)globs, slash + 1)));
}

void ra_selection_apply(GArray *entries, const RaReadOptions *options)
{
    bool has_include = options->include && *options->include;
    for (guint i = 0; i < entries->len; i++) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        if (entry->is_named)
            continue;
        entry->is_wanted = is_named_in(options->include, entry->name);
        if (any_glob_matches(options->exclude, entry->name) ||
            (has_include && !any_glob_matches(options->include, entry->name)))
            entry->use = RA_FILE_EXCLUDED;
    }
}

static bool check_globs(const char *flag, char **globs, const GPtrArray *entries, GError **error)
{
    for (; globs && *globs; globs++) {
        const RaFileEntry *example = NULL;
        bool matches = false;
        for (guint i = 0; i < entries->len && !matches; i++) {
            const RaFileEntry *entry = entries->pdata[i];
            if (entry->is_named)
                continue;
            matches = glob_matches(*globs, entry->name);
            example = example && example->use != RA_FILE_HIDDEN ? example : entry;
        }
        if (!example)
            return ra_fail(error,
                           "%s '%s' matches no file: it chooses among the files of a directory, "
                           "and no run is a directory with files",
                           flag, *globs);
        if (!matches)
            return ra_fail(error,
                           "%s '%s' matches no file. Give a path inside a run's directory, such as "
                           "%s",
                           flag, *globs, example->name);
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
        GArray *listing = ra_listing_new((const char *[]){*paths, NULL}, error);
        if (!listing)
            return false;
        g_ptr_array_add(listings, listing);
        ra_selection_apply(listing, options);
        for (guint i = 0; i < listing->len; i++)
            g_ptr_array_add(entries, &g_array_index(listing, RaFileEntry, i));
    }
    return check_globs("--include", options->include, entries, error) &&
           check_globs("--exclude", options->exclude, entries, error) &&
           (!options->fields || check_fields(options->fields, entries, error));
}
