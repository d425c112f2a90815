#include "readers/load.h"

#include "formats/fields.h"
#include "formats/generic/generic.h"
#include "formats/merge/merge.h"
#include "readers/file.h"
#include "readers/listing.h"
#include "readers/series.h"
#include "record/names/vocabulary.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_extension(const RaFileEntry *entry, RaNameListId extensions)
{
    const char *dot = strrchr(entry->name, '.');
    return dot && ra_name_in(dot, extensions);
}

static RaSource *open_entry(const RaFileEntry *entry, const RaReadOptions *options, GError **error)
{
    g_autoptr(RaSource) source = ra_source_open(entry->path, options, error);
    if (source && entry->log_path && !ra_source_add_log(source, entry->log_path, error))
        return NULL;
    return g_steal_pointer(&source);
}

/* Whether a file describes results and is not itself a result: a reproaudit report or policy, or a
 * Markdown document that happens to have a table. */
static bool is_report_or_notes(const RaSource *source, const RaFormat *format)
{
    const char *schema = ra_json_get_string(ra_source_document(source), "schema");
    return (format == &ra_format_rows && ra_source_syntax(source) == RA_SYNTAX_MARKDOWN) ||
           (schema && g_str_has_prefix(schema, "reproaudit.") &&
            !g_str_has_prefix(schema, "reproaudit.run/"));
}

/* Whether an unreadable file was meant to contain results. Other files, such as scripts and models,
 * can be skipped. */
static bool is_broken(const RaFileEntry *entry, const RaFormat *format, const GError *cause)
{
    bool is_other_content = g_error_matches(cause, RA_ERROR, RA_ERROR_NO_RESULTS);
    if (format)
        return !is_other_content;
    return has_extension(entry, RA_NAMES_DATA_EXTENSION) || access(entry->path, R_OK) != 0 ||
           (has_extension(entry, RA_NAMES_TEXT_EXTENSION) && !is_other_content);
}

static bool has_model_field(const RaRun *run)
{
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node))
        if (ra_context_role(g_tree_node_key(node)) == RA_ROLE_MODEL)
            return true;
    return false;
}

/* Collects the files of one run. */
typedef struct {
    const RaReadOptions *options;
    GArray *parts; /* RaPart */
    cJSON *skipped_names;
    GError *first_error;
    guint broken_count;
} Loader;

static void clear_part(void *part)
{
    g_clear_pointer(&((RaPart *)part)->run, ra_run_free);
    g_free(((RaPart *)part)->series);
}

static void clear_loader(Loader *loader)
{
    g_array_unref(loader->parts);
    cJSON_Delete(loader->skipped_names);
    g_clear_error(&loader->first_error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, clear_loader)

static RaRun *run_for_broken_file(Loader *loader, const RaFileEntry *entry, const GError *cause)
{
    g_autofree char *reason = g_utf8_make_valid(cause->message, -1);
    RaRun *run = ra_run_new();
    ra_run_add_failure(run, (RaFailure){.reason = reason});
    if (loader->broken_count++ == 0)
        ra_fail(&loader->first_error, "%s: %s", entry->path, reason);
    return run;
}

static bool load_entry(Loader *loader, const RaFileEntry *entry, GError **error)
{
    /* Open a pipe or device only if the user named it, since opening one can block for ever. */
    bool is_special = g_file_test(entry->path, G_FILE_TEST_EXISTS) &&
                      !g_file_test(entry->path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GError) cause = NULL;
    g_autoptr(RaSource) source =
        entry->is_named || !is_special ? open_entry(entry, loader->options, &cause) : NULL;
    const RaFormat *format = source ? ra_source_format(source) : NULL;
    RaPart part = {.name = entry->name, .format = format ? format->name : ""};
    if (source && (entry->is_named || !is_report_or_notes(source, format)))
        part.run = ra_source_read(source, format, &cause);
    if (cause && entry->is_named)
        return ra_fail(error, "%s: %s", ra_text_file_label(entry->path), cause->message);
    if (cause && is_broken(entry, format, cause))
        part.run = run_for_broken_file(loader, entry, cause);
    if (!part.run) {
        cJSON_AddItemToArray(loader->skipped_names, cJSON_CreateString(entry->name));
        return true;
    }
    part.series = has_model_field(part.run) ? g_strdup("") : ra_series_name(entry->name);
    g_array_append_val(loader->parts, part);
    return true;
}

static RaRun *merge_parts(Loader *loader, const char *path, GError **error)
{
    GArray *parts = loader->parts;
    if (parts->len == loader->broken_count) {
        if (loader->first_error)
            g_propagate_error(error, g_steal_pointer(&loader->first_error));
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

static bool folder_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Loads the output folder of `reproaudit run`. Its files cannot simply be merged: they repeat each
 * launch's results, and may belong to several runs. */
static RaRun *load_run_folder(const char *folder, const RaReadOptions *options, GError **error)
{
    if (folder_has(folder, "r1.json") && !folder_has(folder, "r2.json")) {
        g_autofree char *path = g_build_filename(folder, "r1.json", NULL);
        return ra_run_load(path, options, error);
    }
    ra_fail(error, "%s: this is the output folder of reproaudit run. %s", folder,
            folder_has(folder, "r1.json") ? "Name one of its records, such as r1.json"
            : folder_has(folder, "base.json")
                ? "Name one of its records, base.json or head.json"
                : "The run has not finished. Continue it with --resume");
    return NULL;
}

RaRun *ra_run_load_all(const char *const *paths, const RaReadOptions *options, GError **error)
{
    if (!paths[1] && folder_has(paths[0], "journal.jsonl") && folder_has(paths[0], "launches"))
        return load_run_folder(paths[0], options, error);
    g_autoptr(GArray) entries = ra_listing_new(paths, error);
    if (!entries)
        return NULL;
    g_auto(Loader) loader = {.options = options,
                             .parts = g_array_new(FALSE, FALSE, sizeof(RaPart)),
                             .skipped_names = cJSON_CreateArray()};
    g_array_set_clear_func(loader.parts, clear_part);
    for (guint i = 0; i < entries->len; i++)
        if (!load_entry(&loader, &g_array_index(entries, RaFileEntry, i), error))
            return NULL;
    const char *label = ra_text_file_label(paths[0]);
    RaRun *run = merge_parts(&loader, label, error);
    if (!run)
        return NULL;

    if (loader.skipped_names->child)
        ra_run_set_field(run, ra_field_from_json(run, RA_SKIPPED_FILES_KEY, loader.skipped_names));
    run->path = ra_run_intern(run, paths[0]);
    if (!run->id) {
        g_autofree char *name = g_filename_display_basename(label);
        run->id = ra_run_intern(run, name);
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
} LoadJob;

static void *run_load_job(void *pointer)
{
    LoadJob *job = pointer;
    job->run = ra_run_load(job->path, job->options, &job->error);
    return NULL;
}

/* Decides whether a file gets a second thread. A pipe never does: it could block while it waits for
 * its writer, which would delay reporting an error in the other file. */
static bool is_large_regular_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 1 << 18;
}

GPtrArray *ra_run_load_each(const char *const *paths, const RaReadOptions *options, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    while (paths[runs->len]) {
        /* Load at most two files at once, since parsing takes many times a file's size in
         * memory. */
        LoadJob pair[] = {{.path = paths[runs->len], .options = options},
                          {.path = paths[runs->len + 1], .options = options}};
        GThread *thread = is_large_regular_file(pair[1].path)
                              ? g_thread_try_new("load", run_load_job, &pair[1], NULL)
                              : NULL;
        run_load_job(&pair[0]);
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
