#include "cli/inputs.h"

#include "base/os/output.h"
#include "base/text.h"
#include "readers/load.h"

#include <stdlib.h>
#include <string.h>

void ra_inputs_clear(RaInputs *inputs)
{
    g_strfreev(inputs->paths);
    g_free((char *)inputs->options.encoding);
    g_strfreev(inputs->options.keys);
}

static bool read_decimal_mark(const char *word, char *mark)
{
    static const char *const words[] = {"point", "comma", ".", ",", NULL};
    int index = word ? ra_text_find(words, word) : -1;
    if (index >= 0)
        *mark = index % 2 == 0 ? '.' : ',';
    return !word || index >= 0;
}

/* --key a,b means --key a --key b. This frees `words`. */
static char **split_at_commas(char **words)
{
    g_autofree char *joined = g_strjoinv(",", words);
    g_strfreev(words);
    return g_strsplit(joined, ",", -1);
}

bool ra_inputs_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                     RaInputs *inputs, GError **error)
{
    g_autofree char *decimal = NULL;
    const GOptionEntry input_flags[] = {
        {"key", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs->options.keys,
         "A column that identifies the rows of a table, or none; may repeat", "COLUMN"},
        {"decimal", 0, 0, G_OPTION_ARG_FILENAME, &decimal,
         "The decimal mark in tables, where 1,234 could be read either way", "point|comma"},
        {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &inputs->options.encoding,
         "The encoding of the input files, if not UTF-8", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_two_tables(command, arguments, flags, input_flags, &inputs->paths, error))
        return false;
    if (!read_decimal_mark(decimal, &inputs->options.decimal_mark))
        return ra_cli_usage_error(command, error, "--decimal takes point or comma");
    if (inputs->options.keys)
        inputs->options.keys = split_at_commas(inputs->options.keys);

    guint from_stdin = 0;
    for (char **path = inputs->paths; *path; path++)
        from_stdin += g_str_equal(*path, "-");
    return from_stdin <= 1 ||
           ra_cli_usage_error(command, error, "only one input can be - (standard input)");
}

static void warn_about_skipped_files(const RaRun *run, bool has_many_paths)
{
    const RaField *skipped = ra_run_field(run, RA_SKIPPED_FILES_KEY);
    if (skipped && (has_many_paths || g_file_test(run->path, G_FILE_TEST_IS_DIR))) {
        g_autofree char *names = ra_text_shorten(skipped->value, 400);
        ra_cli_message("%s: no results in %s", run->path, names);
    }
}

RaRun *ra_inputs_load_together(const RaInputs *inputs, GError **error)
{
    RaRun *run = ra_run_load_all((const char *const *)inputs->paths, &inputs->options, error);
    if (run)
        warn_about_skipped_files(run, inputs->paths[1]);
    return run;
}

GPtrArray *ra_inputs_load(const RaInputs *inputs, GError **error)
{
    GPtrArray *runs = ra_run_load_each((const char *const *)inputs->paths, &inputs->options, error);
    for (guint i = 0; runs && i < runs->len; i++)
        warn_about_skipped_files(runs->pdata[i], false);
    return runs;
}

static bool is_inside(const char *directory, const char *output)
{
    g_autofree char *parent = g_path_get_dirname(output);
    g_autofree char *inner = realpath(parent, NULL);
    g_autofree char *outer = realpath(directory, NULL);
    return inner && outer && g_str_has_prefix(inner, outer) && strchr("/", inner[strlen(outer)]);
}

bool ra_inputs_protect(const RaInputs *inputs, const char *output, GError **error)
{
    for (char **path = inputs->paths; *path; path++) {
        if (ra_output_same_file(*path, output))
            return ra_fail(error,
                           "%s: is also an input, and would be overwritten. Write to another file",
                           output);
        if (!g_str_equal(output, "-") && is_inside(*path, output))
            return ra_fail(error,
                           "%s: is inside the input %s, and would become a part of that run. Write "
                           "to another folder",
                           output, *path);
    }
    return true;
}
