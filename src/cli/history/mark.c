/* reproaudit history accept and exclude: mark a stored run. */
#include "cli/history/commands.h"

#include "base/caption.h"
#include "base/instant.h"
#include "base/os/output.h"
#include "base/text.h"
#include "judge/history/timeline.h"
#include "store/marks.h"

typedef struct {
    char **operands;
    char **only;
    char *date;
    char *reason;
} Options;

static void clear_options(Options *options)
{
    g_strfreev(options->operands);
    g_strfreev(options->only);
    g_free(options->date);
    g_free(options->reason);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static bool parse_options(const RaCommand *command, char **arguments, Options *options,
                          GError **error)
{
    const GOptionEntry flags[] = {
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->only,
         "Only for these quantities; may repeat", "GLOB"},
        {"date", 0, 0, G_OPTION_ARG_FILENAME, &options->date,
         "The run's day or time, if several runs have its id", "ISO"},
        {"reason", 0, 0, G_OPTION_ARG_FILENAME, &options->reason, "Why, for the record", "TEXT"},
        G_OPTION_ENTRY_NULL,
    };
    if (!ra_cli_parse_flags(command, arguments, flags, &options->operands, error))
        return false;
    if (g_strv_length(options->operands) != 2)
        return ra_cli_usage_error(command, error, "%s needs a store, and the id of a run or latest",
                                  command->name);
    return !options->reason || ra_caption_check(options->reason, error) ||
           ra_fail_at(error, "--reason");
}

static bool matches_a_quantity(const RaTimeline *timeline, const char *glob)
{
    for (guint i = 0; i < timeline->series->len; i++)
        if (g_pattern_match_simple(glob, ((const RaSeries *)timeline->series->pdata[i])->name))
            return true;
    return false;
}

static bool check_globs(const RaStore *store, char **globs, GError **error)
{
    g_autoptr(RaPolicy) policy = ra_policy_default();
    g_autoptr(RaTimeline) timeline = globs ? ra_timeline_new(store, NULL, policy) : NULL;
    for (; globs && *globs; globs++)
        if (!g_utf8_validate(*globs, -1, NULL) || !matches_a_quantity(timeline, *globs))
            return ra_fail(error,
                           "--only %s matches no stored quantity. A glob must match a whole "
                           "name",
                           *globs);
    return true;
}

static bool mark_runs(RaMarkAction action, const Options *options, GError **error)
{
    g_autoptr(RaStore) store = ra_store_open(options->operands[0], error);
    if (!store)
        return false;
    ra_store_read_more(store, G_MAXUINT);
    g_autoptr(GPtrArray) runs =
        ra_store_find_runs(store, options->operands[1], options->date, error);
    if (!runs || !check_globs(store, options->only, error))
        return false;
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    for (char **glob = options->only; glob && *glob; glob++)
        g_ptr_array_add(only, *glob);
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        const RaStoredRun *stored = runs->pdata[i];
        const RaMark mark = {action, stored->file, only, options->reason};
        g_autofree char *path = ra_mark_write(&mark, store->folder, stored->run->id, error);
        if (!path)
            return false;
        g_autofree char *line =
            g_strdup_printf("%s %s of %s. To undo this, delete %s",
                            action == RA_MARK_ACCEPT ? "Accepted the change at" : "Excluded",
                            stored->run->id, ra_date_text(stored->time).text, path);
        ra_text_append_visible(out, line);
        g_string_append_c(out, '\n');
    }
    return ra_output_write("-", out, error);
}

static RaExit run(const RaCommand *command, char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    RaMarkAction action = command == &ra_command_history_accept ? RA_MARK_ACCEPT : RA_MARK_EXCLUDE;
    return parse_options(command, arguments, &options, error) && mark_runs(action, &options, error)
               ? RA_EXIT_OK
               : RA_EXIT_ERROR;
}

const RaCommand ra_command_history_accept = {
    .name = "history accept",
    .operands = "STORE ID",
    .summary = "Say that the change at a stored run is intended, so that it stops blocking.",
    .examples =
        "  reproaudit history accept store/ latest\n"
        "  reproaudit history accept store/ 1a2b3c4 --only '*_tps' --reason 'safer kernel'\n",
    .run = run,
};

const RaCommand ra_command_history_exclude = {
    .name = "history exclude",
    .operands = "STORE ID",
    .summary = "Leave a broken run out of the report and the gate. Its file stays.",
    .examples = "  reproaudit history exclude store/ 1a2b3c4 --reason 'another job had the GPU'\n",
    .run = run,
};
