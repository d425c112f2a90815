#include "readers/load.h"

#include "formats/fields.h"
#include "formats/generic/generic.h"
#include "formats/merge/merge.h"
#include "readers/file.h"
#include "readers/listing.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const data_extensions[] = {".json", ".jsonl", ".ndjson", ".csv", NULL};
static const char *const text_extensions[] = {".tsv", ".md",     ".txt",    ".log", ".out",
                                              ".err", ".stdout", ".stderr", NULL};

static bool has_extension(const RaEntry *entry, const char *const *extensions)
{
    const char *dot = strrchr(entry->name, '.');
    return dot && ra_text_is_any(dot, extensions);
}

static RaSource *open_entry(const RaEntry *entry, const RaReadOptions *options, GError **error)
{
    g_autoptr(RaSource) source = ra_source_open(entry->path, options, error);
    if (source && entry->log_path && !ra_source_add_log(source, entry->log_path, error))
        return NULL;
    return g_steal_pointer(&source);
}

/* A directory also holds our own reports and policies, and prose with tables in it. */
static bool is_about_results(const RaSource *source, const RaFormat *format)
{
    const char *schema = ra_json_get_string(ra_source_document(source), "schema");
    return (format == &ra_format_rows && ra_source_syntax(source) == RA_SYNTAX_MARKDOWN) ||
           (schema && g_str_has_prefix(schema, "reproaudit.") &&
            !g_str_has_prefix(schema, "reproaudit.run/"));
}

/* Whether a file that could not be read was meant to hold results. One that holds something
 * else, such as a script or a model, may be passed over. */
static bool is_broken(const RaEntry *entry, const RaFormat *format, const GError *cause)
{
    bool holds_other_things = g_error_matches(cause, RA_ERROR, RA_ERROR_NO_RESULTS);
    if (format)
        return !holds_other_things;
    return has_extension(entry, data_extensions) || access(entry->path, R_OK) != 0 ||
           (has_extension(entry, text_extensions) && !holds_other_things);
}

static bool names_its_model(const RaRun *run)
{
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node))
        if (ra_context_role(g_tree_node_key(node)) == RA_ROLE_MODEL)
            return true;
    return false;
}

typedef struct {
    const RaReadOptions *options;
    GArray *parts; /* RaPart */
    cJSON *passed_over;
    GError *first_fault;
    guint broken;
} Gathering;

static void clear_part(void *part)
{
    g_clear_pointer(&((RaPart *)part)->run, ra_run_free);
    g_free(((RaPart *)part)->series);
}

static void clear_gathering(Gathering *gathering)
{
    g_array_unref(gathering->parts);
    cJSON_Delete(gathering->passed_over);
    g_clear_error(&gathering->first_fault);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, clear_gathering)

static RaRun *note_broken(Gathering *gathering, const RaEntry *entry, const GError *cause)
{
    g_autofree char *reason = g_utf8_make_valid(cause->message, -1);
    RaRun *run = ra_run_new();
    ra_run_add_failure(run, (RaFailure){.reason = reason});
    if (gathering->broken++ == 0)
        ra_fail(&gathering->first_fault, "%s: %s", entry->path, reason);
    return run;
}

static bool gather(Gathering *gathering, const RaEntry *entry, GError **error)
{
    /* Opening a pipe that nobody named could wait for ever. */
    bool is_special = g_file_test(entry->path, G_FILE_TEST_EXISTS) &&
                      !g_file_test(entry->path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GError) cause = NULL;
    g_autoptr(RaSource) source =
        entry->is_named || !is_special ? open_entry(entry, gathering->options, &cause) : NULL;
    const RaFormat *format = source ? ra_source_format(source) : NULL;
    RaPart part = {.name = entry->name, .format = format ? format->name : ""};
    if (source && (entry->is_named || !is_about_results(source, format)))
        part.run = ra_source_read(source, format, &cause);
    if (cause && entry->is_named)
        return ra_fail(error, "%s: %s", ra_text_file_label(entry->path), cause->message);
    if (cause && is_broken(entry, format, cause))
        part.run = note_broken(gathering, entry, cause);
    if (!part.run) {
        cJSON_AddItemToArray(gathering->passed_over, cJSON_CreateString(entry->name));
        return true;
    }
    part.series = names_its_model(part.run) ? g_strdup("") : ra_listing_series(entry->name);
    g_array_append_val(gathering->parts, part);
    return true;
}

static RaRun *join(Gathering *gathering, const char *path, GError **error)
{
    GArray *parts = gathering->parts;
    if (parts->len == gathering->broken) {
        if (gathering->first_fault)
            g_propagate_error(error, g_steal_pointer(&gathering->first_fault));
        else
            ra_fail_with(error, RA_ERROR_NO_RESULTS,
                         "%s: contains no results: found no result file", path);
        return NULL;
    }
    if (parts->len == 1)
        return g_steal_pointer(&g_array_index(parts, RaPart, 0).run);
    RaRun *run = ra_merge((RaPart *)(void *)parts->data, parts->len, error);
    if (!run)
        ra_fail_at(error, "%s", path);
    return run;
}

static bool has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The folder of reproaudit run holds each launch's results many times over, and several sides. */
static RaRun *load_study(const char *folder, const RaReadOptions *options, GError **error)
{
    if (has(folder, "r1.json") && !has(folder, "r2.json")) {
        g_autofree char *path = g_build_filename(folder, "r1.json", NULL);
        return ra_run_load(path, options, error);
    }
    ra_fail(error, "%s: is the folder of reproaudit run. %s", folder,
            has(folder, "r1.json")     ? "Name one of its records, such as r1.json"
            : has(folder, "base.json") ? "Name one of its records, base.json or head.json"
                                       : "It has not finished: go on with --resume");
    return NULL;
}

RaRun *ra_run_load_all(const char *const *paths, const RaReadOptions *options, GError **error)
{
    if (!paths[1] && has(paths[0], "journal.jsonl") && has(paths[0], "launches"))
        return load_study(paths[0], options, error);
    g_autoptr(GArray) entries = ra_listing_new(paths, error);
    if (!entries)
        return NULL;
    g_auto(Gathering) gathering = {.options = options,
                                   .parts = g_array_new(FALSE, FALSE, sizeof(RaPart)),
                                   .passed_over = cJSON_CreateArray()};
    g_array_set_clear_func(gathering.parts, clear_part);
    for (guint i = 0; i < entries->len; i++)
        if (!gather(&gathering, &g_array_index(entries, RaEntry, i), error))
            return NULL;
    const char *label = ra_text_file_label(paths[0]);
    RaRun *run = join(&gathering, label, error);
    if (!run)
        return NULL;

    if (gathering.passed_over->child)
        ra_run_set_field(run, ra_field_from_json(run, RA_PASSED_OVER_KEY, gathering.passed_over));
    run->path = ra_run_keep(run, paths[0]);
    if (!run->id) {
        g_autofree char *name = g_filename_display_basename(label);
        run->id = ra_run_keep(run, name);
    }
    return run;
}

RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error)
{
    return ra_run_load_all((const char *[]){path, NULL}, options, error);
}

typedef struct {
    const char *path;
    const RaReadOptions *options;
    RaRun *run;
    GError *error;
} Loading;

static void *load_one(void *pointer)
{
    Loading *loading = pointer;
    loading->run = ra_run_load(loading->path, loading->options, &loading->error);
    return NULL;
}

/* A pipe may wait for its writer, which must not hold up the error of the other file. */
static bool is_worth_a_thread(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 1 << 18;
}

GPtrArray *ra_run_load_each(const char *const *paths, const RaReadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    while (paths[runs->len]) {
        /* Two at a time: each takes many times its size while it is parsed. */
        Loading pair[] = {{.path = paths[runs->len], .options = options},
                          {.path = paths[runs->len + 1], .options = options}};
        GThread *thread = is_worth_a_thread(pair[1].path)
                              ? g_thread_try_new("load", load_one, &pair[1], NULL)
                              : NULL;
        load_one(&pair[0]);
        if (thread)
            g_thread_join(thread);
        for (size_t i = 0; i < G_N_ELEMENTS(pair); i++)
            if (pair[i].run)
                g_ptr_array_add(runs, pair[i].run);
        if (pair[0].error || pair[1].error) {
            g_propagate_error(error, g_steal_pointer(&pair[pair[0].error ? 0 : 1].error));
            g_clear_error(&pair[1].error);
            return NULL;
        }
    }
    return g_steal_pointer(&runs);
}
