#include "cli/run_plan.h"

#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Below these floors, CPU time and memory are only as exact as the kernel's accounting. */
static const char command_plan[] =
    "{\"measurements\": {\"command\": {\"plugin\": \"command\"}},"
    " \"policy\": {\"rules\": [{\"name\": \"cpu_time_ms\", \"absolute\": 1},"
    "                          {\"name\": \"peak_rss_kib\", \"absolute\": 1024}]}}";

void ra_plan_flags_clear(RaPlanFlags *flags)
{
    g_strfreev(flags->operands);
    char *texts[] = {flags->base,   flags->head, flags->policy,  flags->tolerance,
                     flags->rounds, flags->seed, flags->timeout, flags->time_limit};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static bool add_side(cJSON *gate, const char *side, const char *line, GError **error)
{
    if (!g_utf8_validate(line, -1, NULL) || !line[strspn(line, " \t\n")])
        return ra_fail(error, "--%s: expected a shell command, in UTF-8", side);
    cJSON *settings = cJSON_AddObjectToObject(
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(gate, side), "settings"), "command");
    cJSON_AddItemToObject(settings, "command",
                          cJSON_CreateStringArray((const char *[]){"/bin/sh", "-c", line}, 3));
    cJSON_AddFalseToObject(settings, "placeholders");
    g_auto(GStrv) words = NULL;
    g_autofree char *program =
        g_shell_parse_argv(line, NULL, &words, NULL) ? g_find_program_in_path(words[0]) : NULL;
    if (program)
        cJSON_AddItemToObject(settings, "code",
                              cJSON_CreateStringArray((const char *[]){program}, 1));
    return true;
}

static cJSON *plan_for_commands(const RaPlanFlags *flags, GError **error)
{
    g_autoptr(cJSON) document = cJSON_Parse(command_plan);
    cJSON *gate = cJSON_AddObjectToObject(document, "gate");
    return add_side(gate, "base", flags->base, error) && add_side(gate, "head", flags->head, error)
               ? g_steal_pointer(&document)
               : NULL;
}

static void replace(cJSON *document, const char *key, const char *text)
{
    double number;
    if (!text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    cJSON_DeleteItemFromObjectCaseSensitive(document, key);
    cJSON_AddItemToObject(document, key,
                          ra_number_parse(text, &number) ? cJSON_CreateNumber(number)
                                                         : cJSON_CreateString(valid));
}

RaPlan *ra_plan_from_flags(const RaPlanFlags *flags, GError **error)
{
    const char *path = flags->operands[0];
    cJSON *document = path ? ra_plan_load(path, error) : plan_for_commands(flags, error);
    if (!document)
        return NULL;
    g_autofree char *policy = flags->policy ? g_canonicalize_filename(flags->policy, NULL) : NULL;
    replace(document, "policy", policy);
    replace(document, "tolerance", flags->tolerance);
    replace(document, "rounds", flags->rounds);
    replace(document, "seed", flags->seed);
    replace(document, "timeout", flags->timeout);
    replace(document, "time_limit", flags->time_limit);

    /* A plan that comes through a pipe has no folder of its own. */
    bool is_file =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/");
    g_autofree char *parent = is_file ? g_path_get_dirname(path) : g_strdup(".");
    g_autofree char *folder = realpath(parent, NULL);
    RaPlan *plan = ra_plan_new(document, folder ? folder : parent, error);
    if (!plan && path)
        ra_fail_at(error, "%s", ra_text_file_label(path));
    return plan;
}
