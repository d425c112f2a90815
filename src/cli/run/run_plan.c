#include "cli/run/run_plan.h"

#include "base/number.h"
#include "base/text_file.h"
#include "plan/parse.h"
#include "plan/policy.h"

#include <stdlib.h>
#include <string.h>

/* The plan for --base and --head. The absolute tolerances allow for the limited resolution of the
 * kernel's CPU time and memory accounting. */
static const char command_plan[] =
    "{\"measurements\": {\"command\": {\"plugin\": \"command\"}},"
    " \"policy\": {\"rules\": [{\"name\": \"cpu_time_ms\", \"absolute\": 1},"
    "                          {\"name\": \"peak_rss_kib\", \"absolute\": 1024}]}}";

void ra_plan_flags_clear(RaPlanFlags *flags)
{
    ra_inputs_clear(&flags->inputs);
    char *texts[] = {flags->base,   flags->head, flags->policy,  flags->tolerance,
                     flags->rounds, flags->seed, flags->timeout, flags->time_limit};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

/* Finds the programs and scripts in a shell line, so that they can be hashed. Skips output files,
 * which follow ">" or "-o". */
static cJSON *find_code(const char *line)
{
    cJSON *paths = cJSON_CreateArray();
    /* Put spaces around shell operators such as && and 2>, so that each becomes a word. */
    g_autoptr(GRegex) operators = g_regex_new("[;&|()]+|[0-9]?[<>]+&?", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace(operators, line, -1, 0, " \\0 ", 0, NULL);
    g_auto(GStrv) words = NULL;
    g_autofree char *folder = g_strdup(".");
    if (!g_shell_parse_argv(spaced, NULL, &words, NULL))
        return paths;
    for (char **word = words; *word; word++) {
        const char *previous = word > words ? word[-1] : "";
        g_autofree char *path =
            g_path_is_absolute(*word) ? g_strdup(*word) : g_build_filename(folder, *word, NULL);
        if (g_str_equal(previous, "cd")) {
            g_free(folder);
            folder = g_steal_pointer(&path);
        } else if (!g_str_equal(previous, "-o") && !strchr(previous, '>')) {
            bool is_script =
                g_regex_match_simple("\\.(sh|bash|py|js|pl|rb|jl|lua|R|jar)$", *word, 0, 0) &&
                g_file_test(path, G_FILE_TEST_IS_REGULAR);
            g_autofree char *found =
                is_script ? g_strdup(path)
                          : g_find_program_in_path(strchr(*word, '/') ? path : *word);
            cJSON_AddItemToArray(paths, found && g_utf8_validate(found, -1, NULL)
                                            ? cJSON_CreateString(found)
                                            : NULL);
        }
    }
    return paths;
}

static bool add_command(cJSON *gate, const char *side, const char *line, bool has_pipes,
                        GError **error)
{
    if (!g_utf8_validate(line, -1, NULL) || !line[strspn(line, " \t\n")])
        return ra_fail(error, "--%s: expected a shell command, in UTF-8", side);
    cJSON *settings = cJSON_AddObjectToObject(
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(gate, side), "settings"), "command");
    /* Without pipefail, a benchmark that crashes before a pipe would count as a fast success. */
    const char *const plain[] = {"/bin/sh", "-c", line};
    const char *const with_pipefail[] = {"bash", "-o", "pipefail", "-c", line};
    cJSON_AddItemToObject(settings, "command",
                          has_pipes ? cJSON_CreateStringArray(with_pipefail, 5)
                                    : cJSON_CreateStringArray(plain, 3));
    cJSON_AddFalseToObject(settings, "placeholders");
    cJSON_AddItemToObject(settings, "code", find_code(line));
    return true;
}

static cJSON *plan_for_commands(const RaPlanFlags *flags, GError **error)
{
    g_autoptr(cJSON) document = cJSON_Parse(command_plan);
    cJSON *gate = cJSON_AddObjectToObject(document, "gate");
    bool has_pipes = strchr(flags->base, '|') || strchr(flags->head, '|');
    return add_command(gate, "base", flags->base, has_pipes, error) &&
                   add_command(gate, "head", flags->head, has_pipes, error)
               ? g_steal_pointer(&document)
               : NULL;
}

static void override_key(cJSON *document, const char *key, const char *text)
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

static void override_file_options(cJSON *document, const RaReadOptions *options)
{
    override_key(document, "encoding", options->encoding);
    if (options->decimal_mark)
        override_key(document, "decimal", options->decimal_mark == ',' ? "comma" : "point");
    if (!options->keys)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(document, "keys");
    cJSON *keys = cJSON_AddArrayToObject(document, "keys");
    for (char **key = options->keys; *key; key++) {
        g_autofree char *valid = g_utf8_make_valid(*key, -1);
        cJSON_AddItemToArray(keys, cJSON_CreateString(valid));
    }
}

RaPlan *ra_plan_from_flags(const RaPlanFlags *flags, GError **error)
{
    const RaItemOptions *items = &flags->inputs.options.items;
    if (items->id || items->pass_at || items->means) {
        ra_fail(error, "a plan cannot hold --items, --pass-at or --mean. Name the column of items "
                       "question_id, or pass the command's output through reproaudit import");
        return NULL;
    }
    const char *path = flags->inputs.paths[0];
    cJSON *document = path ? ra_plan_load(path, error) : plan_for_commands(flags, error);
    if (!document)
        return NULL;
    g_autofree char *policy = flags->policy ? g_canonicalize_filename(flags->policy, NULL) : NULL;
    override_key(document, "policy", policy);
    override_key(document, "tolerance", flags->tolerance);
    override_key(document, "rounds", flags->rounds);
    override_key(document, "seed", flags->seed);
    override_key(document, "timeout", flags->timeout);
    override_key(document, "time_limit", flags->time_limit);
    override_file_options(document, &flags->inputs.options);

    /* Paths are relative to the plan's folder, or to the current folder if the plan is not a file.
     */
    bool is_file =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix(path, "/dev/");
    g_autofree char *parent = is_file ? g_path_get_dirname(path) : g_strdup(".");
    g_autofree char *folder = realpath(parent, NULL);
    g_autoptr(RaPlan) plan = ra_plan_parse(document, folder ? folder : parent, error);
    if (!plan && path)
        ra_fail_at(error, "%s", ra_text_file_label(path));
    return plan && ra_plan_choose(plan, flags->inputs.choices, error) ? g_steal_pointer(&plan)
                                                                      : NULL;
}
