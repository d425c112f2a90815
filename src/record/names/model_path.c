#include "record/names/model_path.h"

#include "record/names/vocabulary.h"

#include <stdbool.h>
#include <string.h>

#define CACHE_PREFIX "models--"
/* Longer text is not treated as a path, because matching globs takes quadratic time. */
#define MAX_PATH_BYTES 4096

static bool is_local(const char *text)
{
    return strlen(text) <= MAX_PATH_BYTES && !strstr(text, "://") &&
           ra_name_in(text, RA_NAMES_LOCAL_PATH);
}

/* False for a path component such as checkpoint-500 or a hash, which identifies a model only
 * together with its parent folder. */
static bool identifies_model(const char *part)
{
    if (!part[strspn(part, "0123456789abcdef")])
        return false;
    g_autofree char *letters = g_strcanon(g_ascii_strdown(part, -1), G_CSET_a_2_z, ' ');
    g_auto(GStrv) words = g_strsplit(letters, " ", -1);
    for (char **word = words; *word; word++)
        if (strlen(*word) > 2 && !ra_name_in(*word, RA_NAMES_GENERIC_PATH_WORD))
            return true;
    return false;
}

/* The Hugging Face cache stores owner/name in models--owner--name/snapshots/REVISION. */
static void split_cache_path(RaModelPath *path, char **parts)
{
    g_auto(GStrv) owner_and_name = g_strsplit(parts[0] + strlen(CACHE_PREFIX), "--", 2);
    g_autofree char *repository = g_strjoinv("/", owner_and_name);
    g_autofree char *subpath = g_strjoinv("/", parts + 3);
    path->name = g_build_path("/", repository, subpath, NULL);
    path->snapshot = g_strdup(parts[2]);
}

static bool is_cache_path(char **parts)
{
    return g_str_has_prefix(parts[0], CACHE_PREFIX) && g_strcmp0(parts[1], "snapshots") == 0 &&
           parts[2];
}

RaModelPath ra_model_path_split(const char *text)
{
    RaModelPath path = {0};
    g_auto(GStrv) parts = is_local(text) ? g_strsplit_set(text, "/\\", -1) : NULL;
    guint first = parts ? g_strv_length(parts) : 0;
    while (first > 0 && !*parts[first - 1])
        g_clear_pointer(&parts[--first], g_free);
    if (first == 0)
        return (RaModelPath){.name = g_strdup(text)};

    /* The name starts at the last component that identifies a model. */
    for (first--; first > 0 && !g_str_equal(parts[first - 1], "."); first--)
        if (identifies_model(parts[first]) && !g_str_equal(parts[first], "snapshots"))
            break;
    if (is_cache_path(parts + first))
        split_cache_path(&path, parts + first);
    else
        path.name = g_strjoinv("/", parts + first);
    size_t length = 0;
    for (guint i = 0; i < first; i++)
        length += strlen(parts[i]) + 1;
    path.folder = length > 0 ? g_strndup(text, length) : NULL;
    return path;
}

void ra_model_path_clear(RaModelPath *path)
{
    g_free(path->name);
    g_free(path->folder);
    g_free(path->snapshot);
}
