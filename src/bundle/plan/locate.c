#include "bundle/plan/locate.h"

#include "base/os/folder.h"
#include "launch/inputs.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_SEARCH_DEPTH = 12 }; /* links may form a cycle */

typedef struct {
    const RaSearch *search;
    RaInputHashes *hashes;
    GArray *located;
} Locator;

static bool needs_same_contents(const RaPublishedInput *input)
{
    return input->kind == RA_INPUT_MODEL || input->kind == RA_INPUT_DATA;
}

bool ra_located_is_lacking(const RaLocated *located)
{
    return located->state == RA_LOCATED_NOWHERE
               ? !located->input->is_optional || located->is_mapped
               : located->state == RA_LOCATED_OTHER && needs_same_contents(located->input);
}

const char *ra_search_mapping(const RaSearch *search, const char *name)
{
    for (char **mapping = search->mappings; mapping && *mapping; mapping++)
        if (g_str_has_prefix(*mapping, name) && (*mapping)[strlen(name)] == '=')
            return *mapping + strlen(name) + 1;
    return NULL;
}

char *ra_search_mapped_path(const RaSearch *search, const char *path)
{
    for (size_t length = strlen(path); length > 0; length--) {
        if (path[length] && path[length] != '/' && path[length - 1] != '/')
            continue;
        g_autofree char *start = g_strndup(path, length);
        const char *mapped = ra_search_mapping(search, start);
        if (mapped) /* a shell does not expand the ~ after = */
            return g_str_has_prefix(mapped, "~/")
                       ? g_build_filename(g_get_home_dir(), mapped + 1, path + length, NULL)
                       : g_build_filename(mapped, path + length, NULL);
    }
    return NULL;
}

/* Takes `candidate` if it is better than what has been found. Returns whether the search is over.
 */
static bool try_path(const Locator *locator, RaLocated *found, const char *candidate)
{
    const RaPublishedInput *input = found->input;
    bool is_folder = !(input->bytes >= 0);
    struct stat status;
    if (!candidate || stat(candidate, &status) != 0 ||
        !(is_folder ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)))
        return false;
    g_autofree char *path = g_canonicalize_filename(candidate, NULL);
    bool is_same = input->kind == RA_INPUT_FOLDER ||
                   ((is_folder || (double)status.st_size == input->bytes) &&
                    g_strcmp0(ra_input_hash(locator->hashes, path, NULL), input->sha256) == 0);
    if (is_same || !found->path) {
        g_free(found->path);
        found->path = g_steal_pointer(&path);
        found->state = is_same ? RA_LOCATED_SAME : RA_LOCATED_OTHER;
    }
    return is_same || !needs_same_contents(input);
}

static bool try_by_name(const Locator *locator, RaLocated *found, const char *folder)
{
    g_autofree char *name = g_path_get_basename(found->input->path);
    g_autofree char *as_published = g_build_filename(folder, found->input->path, NULL);
    g_autofree char *by_name = g_build_filename(folder, name, NULL);
    return try_path(locator, found, as_published) ||
           (found->input->kind != RA_INPUT_FOLDER && try_path(locator, found, by_name));
}

/* Finds a file that has been renamed. Only files of the right size are read. */
static bool try_by_contents(const Locator *locator, RaLocated *found, const char *folder,
                            guint depth)
{
    g_autoptr(GDir) listing = depth < MAX_SEARCH_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    g_autofree char *wanted = g_path_get_basename(found->input->path);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        bool may_match = g_str_equal(name, wanted) || (double)status.st_size == found->input->bytes;
        if ((may_match && try_path(locator, found, path)) ||
            (S_ISDIR(status.st_mode) && try_by_contents(locator, found, path, depth + 1)))
            return true;
    }
    return false;
}

/* One file may have two names in a plan. */
static bool try_earlier_inputs(const Locator *locator, RaLocated *found)
{
    for (guint i = 0; found->input->sha256 && i < locator->located->len; i++) {
        const RaLocated *earlier = &g_array_index(locator->located, RaLocated, i);
        if (g_strcmp0(earlier->input->sha256, found->input->sha256) == 0 &&
            try_path(locator, found, earlier->path))
            return true;
    }
    return false;
}

static bool try_searched_folders(const Locator *locator, RaLocated *found)
{
    for (char **folder = locator->search->folders; folder && *folder; folder++)
        if (try_by_name(locator, found, *folder) ||
            (needs_same_contents(found->input) && try_by_contents(locator, found, *folder, 0)))
            return true;
    return false;
}

/* A program is never taken from beside the bundle: that one would be the publisher's, and unseen.
 */
static void search_everywhere(const Locator *locator, RaLocated *found)
{
    const RaPublishedInput *input = found->input;
    if (try_earlier_inputs(locator, found) || try_searched_folders(locator, found) ||
        try_path(locator, found, input->path))
        return;
    if (needs_same_contents(input)) {
        g_autofree char *beside = g_build_filename(locator->search->bundle, "..", NULL);
        (void)(try_by_name(locator, found, ".") ||
               try_by_name(locator, found, locator->search->bundle) ||
               try_by_name(locator, found, beside));
    } else if (input->kind == RA_INPUT_PROGRAM && g_path_is_absolute(input->path)) {
        g_autofree char *name = g_path_get_basename(input->path);
        g_autofree char *on_path = g_find_program_in_path(name);
        try_path(locator, found, on_path);
    }
}

static void clear_located(void *located)
{
    g_free(((RaLocated *)located)->path);
}

GArray *ra_locate_inputs(const RaPublishedPlan *published, const RaSearch *search)
{
    const Locator locator = {search, ra_input_hashes_new(),
                             g_array_new(FALSE, FALSE, sizeof(RaLocated))};
    g_array_set_clear_func(locator.located, clear_located);
    for (guint i = 0; i < published->inputs->len; i++) {
        const RaPublishedInput *input = &g_array_index(published->inputs, RaPublishedInput, i);
        g_autofree char *mapped = ra_search_mapped_path(search, input->path);
        RaLocated found = {input, RA_LOCATED_NOWHERE, NULL, mapped};
        if (mapped)
            try_path(&locator, &found, mapped);
        else if (input->kind == RA_INPUT_SCRIPT)
            found.state = RA_LOCATED_BUNDLED;
        else
            search_everywhere(&locator, &found);
        g_array_append_val(locator.located, found);
    }
    ra_input_hashes_free(locator.hashes);
    return locator.located;
}
