#include "plan/revisions.h"

#include "base/os/folder.h"
#include "plan/strings.h"

#include <string.h>

const char *const ra_gate_sides[] = {"base", "head", NULL};

/* Adds the member if it is absent. NULL if it is not an object, which parsing the plan reports. */
static cJSON *object_in(cJSON *parent, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(parent, key);
    if (!member)
        return parent ? cJSON_AddObjectToObject(parent, key) : NULL;
    return cJSON_IsObject(member) ? member : NULL;
}

bool ra_plan_make_gate(cJSON *document, GError **error)
{
    if (ra_json_get(document, "compare"))
        return ra_fail(error, "two revisions are gated, so the plan cannot have \"compare\"");
    cJSON_DeleteItemFromObjectCaseSensitive(document, "audit");
    for (guint side = 0; ra_gate_sides[side]; side++)
        if (ra_json_get(ra_plan_side(document, side), "folder"))
            return ra_fail(error, "gate: %s: each revision runs in its own copy. Remove \"folder\"",
                           ra_gate_sides[side]);
    return true;
}

cJSON *ra_plan_side(cJSON *document, guint side)
{
    return object_in(object_in(document, "gate"), ra_gate_sides[side]);
}

static void set_member(cJSON *object, const char *key, const char *text)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    if (object)
        cJSON_AddStringToObject(object, key, text);
}

void ra_plan_set_revision(cJSON *document, guint side, const char *commit, const char *folder)
{
    cJSON *overrides = ra_plan_side(document, side);
    set_member(overrides, "folder", folder);
    set_member(object_in(object_in(overrides, "context"), "software"), "commit", commit);
}

typedef struct {
    cJSON *document;
    const char *plan_folder;
    const char *checkout;
    GPtrArray *shared;
} Sharing;

static bool is_in_a_copy(const Sharing *sharing, const char *relative)
{
    for (guint side = 0; ra_gate_sides[side]; side++) {
        const char *folder = ra_json_get_string(ra_plan_side(sharing->document, side), "folder");
        g_autofree char *path = ra_path_resolve(folder, relative);
        if (ra_path_exists(path))
            return true;
    }
    return false;
}

static bool is_shared(const Sharing *sharing, const char *text)
{
    return g_ptr_array_find_with_equal_func(sharing->shared, text, g_str_equal, NULL);
}

/* Any other word of a command may name its output, which must not go to the user's checkout. */
static void find_shared(cJSON *node, RaStringRole role, void *data)
{
    const Sharing *sharing = data;
    const char *text = node->valuestring;
    g_autofree char *path = ra_path_resolve(sharing->plan_folder, text);
    if (g_path_is_absolute(text) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
        is_in_a_copy(sharing, text) || is_shared(sharing, text))
        return;
    bool is_in_checkout = sharing->checkout && ra_path_is_within(sharing->checkout, path);
    bool is_own_tool = !is_in_checkout &&
                       (role == RA_STRING_FOLDER || (role == RA_STRING_CODE && strchr(text, '/')));
    if (role == RA_STRING_SETTING || is_own_tool || ra_is_script(path))
        g_ptr_array_add(sharing->shared, g_strdup(text));
}

static void make_absolute(cJSON *node, G_GNUC_UNUSED RaStringRole role, void *data)
{
    const Sharing *sharing = data;
    if (!is_shared(sharing, node->valuestring))
        return;
    g_autofree char *path = g_canonicalize_filename(node->valuestring, sharing->plan_folder);
    ra_plan_set_string(node, path);
}

GPtrArray *ra_plan_share_untracked_files(cJSON *document, const char *plan_folder,
                                         const char *checkout)
{
    Sharing sharing = {document, plan_folder, checkout, g_ptr_array_new_with_free_func(g_free)};
    ra_plan_visit_strings(document, find_shared, &sharing);
    ra_plan_visit_strings(document, make_absolute, &sharing);
    return sharing.shared;
}
