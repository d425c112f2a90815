#include "cli/rerun/consent.h"

#include "base/json/print.h"
#include "base/os/command_line.h"
#include "base/text.h"
#include "git/repository.h"
#include "plan/revisions.h"

#include <stdio.h>
#include <unistd.h>

G_GNUC_PRINTF(3, 4) static void append_line(GString *out, int depth, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(out, "%*s", 2 * depth, "");
    ra_text_append_visible(out, line);
    g_string_append_c(out, '\n');
}

/* A list is shown as a command line. */
static char *value_text(const cJSON *node)
{
    if (!cJSON_IsArray(node))
        return ra_json_as_text(node);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (const cJSON *word = node->child; word; word = word->next)
        g_ptr_array_add(words, ra_json_as_text(word));
    g_ptr_array_add(words, NULL);
    return ra_command_line((const char *const *)words->pdata);
}

static void append_members(GString *out, int depth, const cJSON *object)
{
    static const char *const of_no_effect[] = {"schema", "$schema", "note", "cache", NULL};
    for (const cJSON *node = object->child; node; node = node->next) {
        if (depth == 1 && ra_text_find(of_no_effect, node->string) >= 0)
            continue;
        g_autofree char *value = cJSON_IsObject(node) ? NULL : value_text(node);
        append_line(out, depth, "%s:%s%s", node->string, value ? " " : "", value ? value : "");
        if (!value)
            append_members(out, depth + 1, node);
    }
}

static void append_script(GString *out, const RaPublishedInput *script)
{
    g_string_append_c(out, '\n');
    append_line(out, 0, "The bundle's script %s:", script->path);
    g_auto(GStrv) lines = g_strsplit(script->text, "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++)
        append_line(out, 1, "| %s", *line);
}

static void append_input(GString *out, const RaLocated *located)
{
    const RaPublishedInput *input = located->input;
    const char *kind = ra_input_kind_words[input->kind];
    if (located->state == RA_LOCATED_NOWHERE && !ra_located_is_lacking(located))
        append_line(out, 1, "%s %s: not found, so its programs are looked for on PATH", kind,
                    input->path);
    else if (located->state == RA_LOCATED_NOWHERE)
        append_line(out, 1, "%s %s: MISSING%s%s%s", kind, input->path,
                    located->is_mapped ? " where --map puts it" : "",
                    input->sha256 ? ", SHA-256 " : "", input->sha256 ? input->sha256 : "");
    else if (ra_located_is_lacking(located))
        append_line(out, 1, "%s %s: %s has OTHER CONTENTS than the published SHA-256 %s", kind,
                    input->path, located->path, input->sha256);
    else
        append_line(out, 1, "%s %s: %s%s", kind, input->path, located->path,
                    located->state == RA_LOCATED_OTHER ? ", not the published build"
                    : input->sha256                    ? ", with the published hash"
                                                       : "");
}

static bool has_commit(const char *commit)
{
    g_autoptr(RaRepository) repository = ra_repository_open(NULL, NULL);
    g_autofree char *found = repository ? ra_repository_commit(repository, commit, NULL) : NULL;
    return found;
}

void ra_describe_rerun(const RaPublishedPlan *published, const RaWorkspace *workspace, GString *out)
{
    append_line(out, 0, "The rerun would launch this plan, in %s:", workspace->folder);
    append_members(out, 1, workspace->plan);
    if (published->revisions.base) {
        g_string_append(
            out, "\nIt would first copy these commits from the repository that you are in:\n");
        const char *const commits[] = {published->revisions.base, published->revisions.head};
        for (size_t i = 0; i < G_N_ELEMENTS(commits); i++)
            append_line(out, 1, "%s: %s%s", ra_gate_sides[i], commits[i],
                        has_commit(commits[i]) ? "" : ", MISSING");
        if (workspace->build)
            append_line(out, 1, "build each with: %s", workspace->build);
    }
    const GArray *all = workspace->located;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, RaLocated, i).state == RA_LOCATED_BUNDLED)
            append_script(out, g_array_index(all, RaLocated, i).input);
    for (guint i = 0, count = 0; i < all->len; i++) {
        if (g_array_index(all, RaLocated, i).state == RA_LOCATED_BUNDLED)
            continue;
        if (count++ == 0)
            g_string_append(out, "\nInputs:\n");
        append_input(out, &g_array_index(all, RaLocated, i));
    }
    g_string_append_c(out, '\n');
}

bool ra_check_nothing_is_lacking(const RaPublishedPlan *published, const RaWorkspace *workspace,
                                 GError **error)
{
    const RaPublishedRevisions *revisions = &published->revisions;
    if (revisions->base && !(has_commit(revisions->base) && has_commit(revisions->head)))
        return ra_fail(error, "the study is of two commits. Run this in a clone that has both");
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    for (guint i = 0; i < workspace->located->len; i++) {
        const RaLocated *located = &g_array_index(workspace->located, RaLocated, i);
        if (ra_located_is_lacking(located))
            g_ptr_array_add(lacking, (char *)located->input->path);
    }
    const GPtrArray *names = lacking->len > 0 ? lacking : workspace->placeholders;
    if (names->len == 0)
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    ra_text_append_list(list, names);
    g_autofree char *example =
        g_strconcat(names->pdata[0], lacking->len > 0 ? "=YOUR_COPY" : "=VALUE", NULL);
    g_autofree char *quoted = ra_command_line((const char *[]){example, NULL});
    if (lacking->len > 0)
        return ra_fail(error,
                       "missing, or not as published: %s. Say where yours are with --search "
                       "FOLDER, or with --map %s",
                       list->str, quoted);
    return ra_fail(error,
                   "the plan has %s in place of something private. Give your own with --map %s, or "
                   "set the variable that it stands for",
                   list->str, quoted);
}

bool ra_ask_for_consent(GError **error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return ra_fail(
            error,
            "nothing was launched. These commands come from the bundle, and would run with your "
            "permissions. If you trust them, add --yes");
    (void)fputs(
        "These commands come from the bundle, and run with your permissions. Launch them? [y/N] ",
        stderr);
    char answer[16] = "";
    return (fgets(answer, sizeof answer, stdin) &&
            ra_text_is_one_of(g_strstrip(answer), (const char *[]){"y", "yes", NULL})) ||
           ra_fail(error, "nothing was launched");
}
