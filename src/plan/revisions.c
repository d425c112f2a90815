#include "plan/revisions.h"

#include "base/digest.h"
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

/* The cache outlives a study, so a file beside each copied script marks it as one. */
#define COPY_MARK ".copied-by-reproaudit"

bool ra_is_copied_script(const char *path)
{
    g_autofree char *mark = g_strconcat(path, COPY_MARK, NULL);
    return ra_path_exists(mark);
}

typedef struct {
    cJSON *document;
    const char *plan_folder;
    const char *checkout;
    GPtrArray *in_place; /* the relative paths of files that both sides use where they are */
    GPtrArray *scripts;  /* those of the scripts to copy */
} Sharing;

static char *path_in_copy(const Sharing *sharing, guint side, const char *relative)
{
    return g_canonicalize_filename(
        relative, ra_json_get_string(ra_plan_side(sharing->document, side), "folder"));
}

static bool is_in_a_revision(const Sharing *sharing, const char *relative)
{
    for (guint side = 0; ra_gate_sides[side]; side++) {
        g_autofree char *path = path_in_copy(sharing, side, relative);
        if (ra_path_exists(path) && !ra_is_copied_script(path))
            return true;
    }
    return false;
}

static bool has_path(GPtrArray *paths, const char *path)
{
    return g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL);
}

/* Any other word of a command may name its output, which must not go to the user's checkout. */
static void find_shared(cJSON *node, RaStringRole role, void *data)
{
    const Sharing *sharing = data;
    const char *text = node->valuestring;
    g_autofree char *path = ra_path_resolve(sharing->plan_folder, text);
    if (g_path_is_absolute(text) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
        is_in_a_revision(sharing, text) || has_path(sharing->in_place, text) ||
        has_path(sharing->scripts, text))
        return;
    bool is_in_checkout = sharing->checkout && ra_path_is_within(sharing->checkout, path);
    bool is_program = ra_is_script(path) || role == RA_STRING_FOLDER ||
                      (role == RA_STRING_CODE && strchr(text, '/'));
    if (is_in_checkout && ra_is_script(path)) {
        if (ra_path_is_within(sharing->checkout, sharing->plan_folder)) /* so it stays in a copy */
            g_ptr_array_add(sharing->scripts, g_strdup(text));
    } else if (role == RA_STRING_SETTING || (is_program && !is_in_checkout)) {
        g_ptr_array_add(sharing->in_place, g_strdup(text));
    }
}

static void make_absolute(cJSON *node, G_GNUC_UNUSED RaStringRole role, void *data)
{
    const Sharing *sharing = data;
    if (!has_path(sharing->in_place, node->valuestring))
        return;
    g_autofree char *path = g_canonicalize_filename(node->valuestring, sharing->plan_folder);
    ra_plan_set_string(node, path);
}

/* An equal copy is left alone, because another study may be watching it for changes. */
static bool copy_script(const char *from, const char *to, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autofree char *wanted = ra_digest_file(from, NULL);
    g_autofree char *present = ra_digest_file(to, NULL);
    g_autofree char *parent = g_path_get_dirname(to);
    g_autofree char *mark = g_strconcat(to, COPY_MARK, NULL);
    return (present && g_strcmp0(present, wanted) == 0) ||
           (g_file_get_contents(from, &text, &length, error) && ra_folder_make(parent, error) &&
            g_file_set_contents(mark, "", 0, error) &&
            g_file_set_contents_full(to, text, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT, 0777,
                                     error));
}

GPtrArray *ra_plan_share_untracked_files(cJSON *document, const char *plan_folder,
                                         const char *checkout, GError **error)
{
    g_autoptr(GPtrArray) in_place = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scripts = g_ptr_array_new_with_free_func(g_free);
    Sharing sharing = {document, plan_folder, checkout, in_place, scripts};
    ra_plan_visit_strings(document, find_shared, &sharing);
    ra_plan_visit_strings(document, make_absolute, &sharing);
    for (guint i = 0; i < scripts->len; i++) {
        g_autofree char *from = ra_path_resolve(plan_folder, scripts->pdata[i]);
        for (guint side = 0; ra_gate_sides[side]; side++) {
            g_autofree char *to = path_in_copy(&sharing, side, scripts->pdata[i]);
            if (!copy_script(from, to, error))
                return NULL;
        }
    }
    g_ptr_array_extend_and_steal(in_place, g_steal_pointer(&scripts));
    return g_steal_pointer(&in_place);
}
