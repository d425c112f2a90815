#include "cli/cli.h"

#include "base/os/output.h"
#include "base/text.h"
#include "readers/load.h"

#include <stdio.h>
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

/* --key a,b is --key a --key b. */
static char **split_at_commas(char **words)
{
    g_autofree char *joined = g_strjoinv(",", words);
    g_strfreev(words);
    return g_strsplit(joined, ",", -1);
}

/* The flag that the first unknown one among `arguments` is a slip for, or NULL. */
static const char *flag_meant(char **arguments, const GOptionEntry *const tables[2])
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "help");
    for (int i = 0; i < 2; i++)
        for (const GOptionEntry *flag = tables[i]; flag && flag->long_name; flag++)
            g_ptr_array_add(names, (char *)flag->long_name);
    g_ptr_array_add(names, NULL);
    const char *const *known = (const char *const *)names->pdata;
    for (char **word = arguments; *word; word++) {
        size_t dashes = strspn(*word, "-");
        g_autofree char *name = g_strndup(*word + dashes, strcspn(*word + dashes, "="));
        if (dashes > 0 && strlen(name) > 1 && (dashes != 2 || !g_strv_contains(known, name)))
            return ra_text_nearest(known, name);
    }
    return NULL;
}

static bool parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                  const GOptionEntry *more_flags, char ***operands, GError **error)
{
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL, command->operands},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *program = g_strconcat("reproaudit ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, flags, NULL);
    if (more_flags)
        g_option_context_add_main_entries(context, more_flags, NULL);
    g_option_context_add_main_entries(context, remaining, NULL);

    g_autoptr(GError) cause = NULL;
    int count = (int)g_strv_length(arguments);
    const char *meant = flag_meant(arguments, (const GOptionEntry *const[]){flags, more_flags});
    if (!g_option_context_parse(context, &count, &arguments, &cause))
        return meant && cause->code == G_OPTION_ERROR_UNKNOWN_OPTION
                   ? ra_fail(error, "%s. Did you mean --%s?", cause->message, meant)
                   : ra_cli_usage_error(command, error, "%s", cause->message);
    if (!*operands)
        *operands = g_new0(char *, 1);
    return true;
}

bool ra_cli_parse_flags(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                        char ***operands, GError **error)
{
    return parse(command, arguments, flags, NULL, operands, error);
}

bool ra_cli_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                  RaInputs *inputs, GError **error)
{
    g_autofree char *decimal = NULL;
    const GOptionEntry input_flags[] = {
        {"key", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs->options.keys,
         "A column that tells the rows of a table apart, or none. May repeat", "COLUMN"},
        {"decimal", 0, 0, G_OPTION_ARG_FILENAME, &decimal,
         "The decimal mark in tables, where 1,234 could be read either way", "point|comma"},
        {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &inputs->options.encoding,
         "The encoding of the input files, if not UTF-8", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    if (!parse(command, arguments, flags, input_flags, &inputs->paths, error))
        return false;
    if (!read_decimal_mark(decimal, &inputs->options.decimal_mark))
        return ra_cli_usage_error(command, error, "--decimal takes point or comma");
    if (inputs->options.keys)
        inputs->options.keys = split_at_commas(inputs->options.keys);

    guint from_stdin = 0;
    for (char **path = inputs->paths; *path; path++)
        from_stdin += g_str_equal(*path, "-");
    return from_stdin <= 1 || ra_cli_usage_error(command, error, "only one input can be -");
}

bool ra_cli_usage_error(const RaCommand *command, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ra_fail(error, "%s. See reproaudit %s --help", cause, command->name);
}

bool ra_cli_read_count(const RaCommand *command, const char *flag, const char *text, guint most,
                       guint *count, GError **error)
{
    guint64 value = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL))
        return ra_cli_usage_error(command, error, "--%s takes a whole number from 1 to %u", flag,
                                  most);
    *count = (guint)value;
    return true;
}

static void tell_passed_over(const RaRun *run, bool has_many_paths)
{
    const RaField *passed_over = ra_run_field(run, RA_PASSED_OVER_KEY);
    if (passed_over && (has_many_paths || g_file_test(run->path, G_FILE_TEST_IS_DIR))) {
        g_autofree char *names = ra_text_shorten(passed_over->value, 400);
        ra_cli_tell("%s: no results in %s", run->path, names);
    }
}

RaRun *ra_inputs_load_together(const RaInputs *inputs, GError **error)
{
    RaRun *run = ra_run_load_all((const char *const *)inputs->paths, &inputs->options, error);
    if (run)
        tell_passed_over(run, inputs->paths[1]);
    return run;
}

GPtrArray *ra_inputs_load(const RaInputs *inputs, GError **error)
{
    GPtrArray *runs = ra_run_load_each((const char *const *)inputs->paths, &inputs->options, error);
    for (guint i = 0; runs && i < runs->len; i++)
        tell_passed_over(runs->pdata[i], false);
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
            return ra_fail(error, "%s: is also an input, and would be overwritten", output);
        if (!g_str_equal(output, "-") && is_inside(*path, output))
            return ra_fail(error, "%s: is inside the input %s, and would become a part of that run",
                           output, *path);
    }
    return true;
}

void ra_cli_tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *visible = ra_text_visible(message);
    (void)fprintf(stderr, "reproaudit: %s\n", visible);
}
