#include "bundle/plan/workspace.h"

#include "base/os/folder.h"
#include "plan/policy.h"
#include "plan/strings.h"
#include "record/context.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define ELSEWHERE "elsewhere"

/* A relative path keeps its place, because a script may rely on it. Any other keeps its folders
 * under ELSEWHERE, because they are a part of a model's name and hold its other parts. */
static char *choose_place(const RaLocated *located)
{
    const RaPublishedInput *input = located->input;
    bool is_program = input->kind == RA_INPUT_PROGRAM || input->kind == RA_INPUT_FOLDER;
    if (is_program && !located->is_mapped && g_strcmp0(located->path, input->path) == 0)
        return NULL;
    g_auto(GStrv) parts = g_strsplit(input->path, "/", -1);
    GString *place = g_string_new(ra_path_stays_inside(input->path) ? "" : ELSEWHERE);
    for (char **part = parts; *part; part++)
        if (**part && !g_str_equal(*part, "."))
            g_string_append_printf(place, "%s%s", place->len > 0 ? "/" : "",
                                   g_str_equal(*part, "..") ? "up" : *part);
    return g_string_free(place, place->len == 0);
}

typedef struct {
    const char *published;
    char *replacement;
} Replacement;

static void clear_replacement(void *replacement)
{
    g_free(((Replacement *)replacement)->replacement);
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || (character && strchr("._-", character));
}

/* The longest of the replacements that is a whole name at `at`, or NULL. */
static const Replacement *match_at(const GArray *replacements, const char *text, const char *at)
{
    const Replacement *best = NULL;
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *next = &g_array_index(replacements, Replacement, i);
        size_t length = strlen(next->published);
        bool is_whole = length > 0 && g_str_has_prefix(at, next->published) &&
                        (*at == '$' || ((at == text || !is_name_character(at[-1])) &&
                                        !is_name_character(at[length])));
        if (is_whole && (!best || length > strlen(best->published)))
            best = next;
    }
    return best;
}

typedef struct {
    GArray *replacements; /* a placeholder that has no value has a NULL replacement */
    GPtrArray *unfilled;
} Rewriter;

static char *rewrite(const Rewriter *rewriter, const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        const Replacement *match = match_at(rewriter->replacements, text, at);
        if (!match) {
            g_string_append_c(out, *at++);
            continue;
        }
        if (!match->replacement && !g_ptr_array_find(rewriter->unfilled, match->published, NULL))
            g_ptr_array_add(rewriter->unfilled, (char *)match->published);
        g_string_append(out, match->replacement ? match->replacement : match->published);
        at += strlen(match->published);
    }
    return g_string_free(out, FALSE);
}

static void rewrite_string(cJSON *node, G_GNUC_UNUSED RaStringRole role, void *rewriter)
{
    g_autofree char *text = rewrite(rewriter, node->valuestring);
    ra_plan_set_string(node, text);
}

/* A variable whose whole value was hidden, such as HF_TOKEN, is inherited from the reader. */
static void remove_hidden_variables(cJSON *node, const RaPublishedPlan *published,
                                    const RaSearch *search)
{
    for (cJSON *child = node->child, *next = NULL; child; child = next) {
        next = child->next;
        if (g_strcmp0(node->string, "env") == 0 && cJSON_IsString(child) &&
            !ra_search_mapping(search, child->valuestring) && g_getenv(child->string) &&
            g_ptr_array_find_with_equal_func(published->placeholders, child->valuestring,
                                             g_str_equal, NULL))
            cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
        else
            remove_hidden_variables(child, published, search);
    }
}

/* What the plan says of the author's machine would be recorded as the reader's. */
static void remove_stated_machine(cJSON *node, bool is_context)
{
    for (cJSON *child = node->child, *next = NULL; child; child = next) {
        next = child->next;
        if (!is_context)
            remove_stated_machine(child, cJSON_IsObject(child) &&
                                             g_strcmp0(child->string, "context") == 0);
        else if (g_str_equal(child->string, "machine") ||
                 ra_context_role(child->string) == RA_ROLE_MACHINE)
            cJSON_Delete(cJSON_DetachItemViaPointer(node, child));
    }
}

static GArray *list_replacements(const RaWorkspace *workspace, const RaPublishedPlan *published,
                                 const RaSearch *search)
{
    GArray *replacements = g_array_new(FALSE, FALSE, sizeof(Replacement));
    g_array_set_clear_func(replacements, clear_replacement);
    for (guint i = 0; i < workspace->located->len; i++) {
        const char *path = g_array_index(workspace->located, RaLocated, i).input->path;
        const char *place = workspace->places->pdata[i];
        if (place && !ra_path_stays_inside(path))
            g_array_append_vals(
                replacements,
                &(Replacement){path, g_build_filename(workspace->folder, place, NULL)}, 1);
    }
    for (guint i = 0; i < published->placeholders->len; i++) {
        const char *name = published->placeholders->pdata[i];
        g_array_append_vals(replacements,
                            &(Replacement){name, g_strdup(ra_search_mapping(search, name))}, 1);
    }
    return replacements;
}

RaWorkspace *ra_workspace_new(const RaPublishedPlan *published, const GArray *located,
                              const RaSearch *search, const char *output)
{
    g_autofree char *absolute = g_canonicalize_filename(output, NULL);
    RaWorkspace *workspace = g_new(RaWorkspace, 1);
    *workspace = (RaWorkspace){.folder = g_build_filename(absolute, "work", NULL),
                               .located = located,
                               .places = g_ptr_array_new_with_free_func(g_free),
                               .plan = cJSON_Duplicate(published->plan, true),
                               .placeholders = g_ptr_array_new()};

    for (guint i = 0; i < located->len; i++)
        g_ptr_array_add(workspace->places, choose_place(&g_array_index(located, RaLocated, i)));
    ra_plan_remove_local_settings(workspace->plan);
    cJSON_AddStringToObject(workspace->plan, "cache", "../cache");
    remove_hidden_variables(workspace->plan, published, search);
    remove_stated_machine(workspace->plan, false);
    g_autoptr(GArray) replacements = list_replacements(workspace, published, search);
    Rewriter rewriter = {replacements, workspace->placeholders};
    ra_plan_visit_strings(workspace->plan, rewrite_string, &rewriter);
    if (published->revisions.build)
        workspace->build = rewrite(&rewriter, published->revisions.build);
    return workspace;
}

void ra_workspace_free(RaWorkspace *workspace)
{
    g_free(workspace->folder);
    g_ptr_array_unref(workspace->places);
    cJSON_Delete(workspace->plan);
    g_free(workspace->build);
    g_ptr_array_unref(workspace->placeholders);
    g_free(workspace);
}

/* Whether some folder on the way to `place` is a link to one of the reader's. */
static bool is_behind_link(const RaWorkspace *workspace, const char *place)
{
    for (const char *slash = strchr(place, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *path =
            g_strdup_printf("%s/%.*s", workspace->folder, (int)(slash - place), place);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            return true;
    }
    return false;
}

static bool write_input(const RaWorkspace *workspace, const RaLocated *located, const char *place,
                        GError **error)
{
    g_autofree char *path = g_build_filename(workspace->folder, place, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (is_behind_link(workspace, place)) /* it comes with that folder */
        return true;
    if (!ra_folder_make(parent, error))
        return false;
    (void)unlink(path); /* from before a resume */
    if (located->state == RA_LOCATED_NOWHERE)
        return ra_folder_make(path, error);
    if (located->state == RA_LOCATED_BUNDLED)
        return g_file_set_contents_full(path, located->input->text, -1, G_FILE_SET_CONTENTS_NONE,
                                        0777, error);
    return symlink(located->path, path) == 0 ||
           ra_fail(error, "%s: cannot make this link: %s", path, g_strerror(errno));
}

/* Folders need their places before the files that are in them. */
static bool write_inputs(const RaWorkspace *workspace, bool writes_folders, GError **error)
{
    for (guint i = 0; i < workspace->located->len; i++) {
        const RaLocated *located = &g_array_index(workspace->located, RaLocated, i);
        const char *place = workspace->places->pdata[i];
        bool is_folder = !(located->input->bytes >= 0);
        if (place && is_folder == writes_folders && !write_input(workspace, located, place, error))
            return false;
    }
    return true;
}

typedef struct {
    const RaWorkspace *workspace;
    const char *outside; /* the first "folder" that is not in the workspace, or NULL */
} FolderCheck;

static void prepare_folder(cJSON *node, RaStringRole role, void *data)
{
    FolderCheck *check = data;
    g_autofree char *path = ra_path_resolve(check->workspace->folder, node->valuestring);
    g_autofree char *place = ra_path_within(check->workspace->folder, path);
    g_autofree char *inside =
        place ? g_build_filename(check->workspace->folder, place, NULL) : NULL;
    if (!place && !check->outside && g_strcmp0(node->string, "folder") == 0)
        check->outside = node->valuestring;
    /* A folder of "path" may have had no program that was launched. */
    if (role == RA_STRING_FOLDER && place && !is_behind_link(check->workspace, place))
        (void)!ra_folder_make(inside, NULL);
}

bool ra_workspace_write(const RaWorkspace *workspace, const GString *policy, GError **error)
{
    if (!ra_folder_make(workspace->folder, error))
        return false;
    if (!write_inputs(workspace, true, error) || !write_inputs(workspace, false, error))
        return false;
    g_autofree char *path = g_build_filename(workspace->folder, RA_PLAN_POLICY_FILE, NULL);
    (void)unlink(path);
    if (!g_file_set_contents(path, policy->str, (gssize)policy->len, error))
        return false;
    FolderCheck check = {workspace, NULL};
    ra_plan_visit_strings(workspace->plan, prepare_folder, &check);
    return !check.outside ||
           ra_fail(error,
                   "the plan would launch in %s, outside the output folder. To allow that, or to "
                   "name your own folder, give --map %s=FOLDER",
                   check.outside, check.outside);
}
