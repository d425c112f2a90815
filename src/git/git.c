#include "git/git.h"

#include "base/os/command_line.h"

#include <string.h>

static char **environment_for(RaGitPlace place)
{
    const char *const variables[][2] = {{"GIT_DIR", place.git_folder},
                                        {"GIT_WORK_TREE", place.work_tree},
                                        {"GIT_INDEX_FILE", place.index},
                                        {"GIT_OPTIONAL_LOCKS", "0"}, /* status writes no index */
                                        {"GIT_LITERAL_PATHSPECS", "1"}};
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (variables[i][1])
            environment = g_environ_setenv(environment, variables[i][0], variables[i][1], TRUE);
    return environment;
}

char *ra_git_output_of(RaGitPlace place, const char *const *arguments, GError **error)
{
    /* These settings would run the user's hooks, write beside the user's index, or leave files out
     * of a copy. */
    static const char *const settings[] = {
        "core.hooksPath=/dev/null",  "core.fsmonitor=",         "core.splitIndex=false",
        "core.sparseCheckout=false", "submodule.recurse=false", "log.showSignature=false"};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "git");
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_strv_builder_add_many(builder, "-c", settings[i], NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = environment_for(place);
    g_autofree char *output = NULL;
    g_autofree char *messages = NULL;
    int status = 0;
    if (!g_spawn_sync(place.folder, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &messages, &status, error))
        return NULL;
    if (status != 0) {
        if (*g_strstrip(g_strdelimit(messages, "\n", ' ')))
            ra_fail(error, "%s", messages);
        else
            (void)!ra_command_check_status(status, error);
        ra_fail_at(error, "git %s", arguments[0]);
        return NULL;
    }
    if (g_str_has_suffix(output, "\n"))
        output[strlen(output) - 1] = '\0';
    return g_steal_pointer(&output);
}

static char *run_with_list(RaGitPlace place, GError **error, va_list list)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    do
        g_ptr_array_add(arguments, va_arg(list, char *));
    while (arguments->pdata[arguments->len - 1]);
    return ra_git_output_of(place, (const char *const *)arguments->pdata, error);
}

char *ra_git_output(RaGitPlace place, GError **error, ...)
{
    va_list list;
    va_start(list, error);
    char *output = run_with_list(place, error, list);
    va_end(list);
    return output;
}

bool ra_git(RaGitPlace place, GError **error, ...)
{
    va_list list;
    va_start(list, error);
    g_autofree char *output = run_with_list(place, error, list);
    va_end(list);
    return output;
}

void ra_git_unset_repository_variables(void)
{
    static const char *const names[] = {"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
                                        "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_unsetenv(names[i]);
}
