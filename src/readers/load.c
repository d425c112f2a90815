#include "readers/load.h"

#include "formats/fields.h"
#include "formats/items/items.h"
#include "formats/items/suites.h"
#include "formats/merge/merge.h"
#include "formats/syntax/table.h"
#include "readers/entry.h"
#include "readers/folder/configuration.h"
#include "readers/folder/names/file_name.h"
#include "readers/folder/names/series.h"
#include "readers/folder/own_folders.h"
#include "readers/folder/path_fields.h"
#include "readers/folder/restated.h"
#include "readers/folder/selection.h"

#include <string.h>
#include <sys/stat.h>

/* The files of one run. */
typedef struct {
    GArray *entries; /* RaFileEntry */
    RaPart *parts;   /* one for each entry; that of a file that is left out has no run */
} Files;

static void clear_files(Files *files)
{
    for (guint i = 0; files->parts && i < files->entries->len; i++) {
        g_clear_pointer(&files->parts[i].run, ra_run_free);
        g_clear_pointer(&files->parts[i].path_fields, g_array_unref);
    }
    g_free(files->parts);
    g_clear_pointer(&files->entries, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Files, clear_files)

static RaFileEntry *entry_at(const Files *files, guint index)
{
    return &g_array_index(files->entries, RaFileEntry, index);
}

static bool has_results(const RaPart *part)
{
    return part->run && ra_run_has_results(part->run);
}

static char *name_without_numbers(const char *name)
{
    g_autofree char *short_name = ra_series_short_name(name);
    return g_strconcat(short_name, ra_file_extension(name), NULL);
}

/* If run1.txt has results, then run2.txt was meant to have some too, however harmless it looks. */
static void mark_empty_repeats(const Files *files)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->entries->len; i++)
        if (has_results(&files->parts[i]))
            g_hash_table_add(names, name_without_numbers(files->parts[i].name));
    for (guint i = 0; i < files->entries->len; i++) {
        RaFileEntry *entry = entry_at(files, i);
        RaPart *part = &files->parts[i];
        bool is_silent = entry->use == RA_FILE_LOG || entry->use == RA_FILE_OTHER ||
                         (entry->use == RA_FILE_RESULTS && !entry->is_named && !has_results(part) &&
                          part->run->failures->len == 0);
        g_autofree char *name = is_silent ? name_without_numbers(entry->name) : NULL;
        if (name && g_hash_table_contains(names, name))
            ra_entry_mark_empty(entry, part);
    }
}

static bool read_files(Files *files, const RaReadOptions *options, GError **error)
{
    g_autoptr(RaPathPattern) pattern =
        options->fields ? ra_path_pattern_new(options->fields, error) : NULL;
    if (options->fields && !pattern)
        return false;
    ra_selection_apply(files->entries, options);
    ra_listing_lengthen_equal_names(files->entries);
    ra_listing_pair_streams(files->entries);
    files->parts = g_new0(RaPart, files->entries->len);
    for (guint i = 0; i < files->entries->len; i++)
        if (!ra_entry_read(entry_at(files, i), options, &files->parts[i], error))
            return false;
    ra_leave_out_restated(files->entries, files->parts);
    for (guint i = 0; pattern && i < files->entries->len; i++)
        if (has_results(&files->parts[i]))
            ra_path_pattern_apply(pattern, entry_at(files, i), &files->parts[i]);
    for (guint i = 0; i < files->entries->len; i++)
        files->parts[i].answer_count = files->parts[i].run ? files->parts[i].run->answers->len : 0;
    if (files->entries->len > 1)
        mark_empty_repeats(files);
    return true;
}

/* Fails unless some file was read as results, and then gives the best reason that it has. */
static bool check_has_results(const Files *files, const char *label, GError **error)
{
    guint excluded = 0;
    for (guint i = 0; i < files->entries->len; i++) {
        if (entry_at(files, i)->use == RA_FILE_RESULTS)
            return true;
        excluded += entry_at(files, i)->use == RA_FILE_EXCLUDED;
    }
    for (guint i = 0; i < files->entries->len; i++)
        if (ra_file_is_failure(entry_at(files, i)->use))
            return ra_fail(error, "%s: %s", entry_at(files, i)->path,
                           g_array_index(files->parts[i].run->failures, RaFailure, 0).reason);
    return ra_fail_with(error, RA_ERROR_NO_RESULTS,
                        "%s: contains no results: found no result file%s", label,
                        excluded > 0 ? " among those that --include and --exclude leave" : "");
}

/* Takes the run from the part if there is nothing to merge it with. */
static RaRun *merge_files(const Files *files, GHashTable *refuted, GError **error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(RaPart));
    RaPart *last = NULL;
    for (guint i = 0; i < files->entries->len; i++) {
        if (!files->parts[i].run)
            continue;
        last = &files->parts[i];
        g_array_append_val(parts, *last);
    }
    g_assert(last);
    if (parts->len == 1 && !last->path_fields)
        return g_steal_pointer(&last->run);
    ra_series_assign((RaPart *)(void *)parts->data, parts->len);
    ra_configuration_share((RaPart *)(void *)parts->data, parts->len);
    RaRun *run = ra_merge((RaPart *)(void *)parts->data, parts->len, refuted, error);
    if (run && parts->len == 1) {
        run->id = ra_run_intern(run, last->run->id);
        run->pairing = ra_run_intern(run, last->run->pairing);
    }
    return run;
}

static void set_list(RaRun *run, const char *key, const GPtrArray *names)
{
    if (names->len == 0)
        return;
    g_autoptr(cJSON) list =
        cJSON_CreateStringArray((const char *const *)names->pdata, (int)names->len);
    ra_run_set_field(run, ra_field_from_json(run, key, list));
}

/* Says in `run` what became of each file. */
static void account_for_files(RaRun *run, const Files *files, bool has_pattern)
{
    g_autoptr(GPtrArray) skipped = g_ptr_array_new();
    g_autoptr(GPtrArray) excluded = g_ptr_array_new();
    g_autoptr(GPtrArray) context = g_ptr_array_new();
    g_autoptr(GPtrArray) unmatched = g_ptr_array_new();
    for (guint i = 0; i < files->entries->len; i++) {
        const RaFileEntry *entry = entry_at(files, i);
        const RaPart *part = &files->parts[i];
        RaFileReading reading = {ra_run_intern(run, entry->name), entry->use, part->format,
                                 part->answer_count};
        g_array_append_val(run->files, reading);
        if (entry->use == RA_FILE_EXCLUDED)
            g_ptr_array_add(excluded, entry->name);
        else if (entry->use == RA_FILE_CONTEXT)
            g_ptr_array_add(context, entry->name);
        else if (has_pattern && entry->use == RA_FILE_RESULTS &&
                 (!part->run || has_results(part)) && !part->path_fields)
            g_ptr_array_add(unmatched, entry->name);
        else if (ra_file_is_passed_over(entry->use))
            g_ptr_array_add(skipped, entry->name);
    }
    set_list(run, RA_SKIPPED_FILES_KEY, skipped);
    set_list(run, RA_EXCLUDED_FILES_KEY, excluded);
    ra_run_note_files(run, RA_FINDING_FILES_READ_AS_CONTEXT, context);
    ra_run_note_files(run, RA_FINDING_FILES_WITHOUT_FIELDS, unmatched);
}

/* A new set of the base names of the scores that come from tables of items. */
static GHashTable *find_item_scores(const Files *files)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->entries->len; i++) {
        const RaRun *run = files->parts[i].run;
        if (!run || !ra_items_were_read(run))
            continue;
        for (guint j = 0; j < run->quantities->len; j++) {
            const RaQuantity *quantity = run->quantities->pdata[j];
            if (quantity->items)
                g_hash_table_add(names, g_strdup(quantity->base_name));
        }
    }
    return names;
}

static bool has_metric(const RaRun *run, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *key = ra_table_key(valid);
    for (guint i = 0; i < run->quantities->len; i++) {
        const char *metric = ra_key_metric(&((const RaQuantity *)run->quantities->pdata[i])->key);
        if (g_str_equal(metric, name) || g_str_equal(metric, key))
            return true;
    }
    return false;
}

/* A flag that had no effect is a mistake. This looks at the result and not at the tables, because a
 * table may be compared with a record that was imported with the same flags. */
static bool check_item_flags(const RaRun *run, const RaReadOptions *options, GError **error)
{
    bool has_items = run->answers->len > 0;
    bool has_pass_at = false;
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        has_items |= quantity->items != NULL;
        has_pass_at |= strstr(ra_key_metric(&quantity->key), RA_PASS_AT_INFIX) != NULL;
    }
    if (options->items.id && !g_str_equal(options->items.id, "none") && !has_items)
        return ra_fail(error,
                       "--items %s: no table has that column and a column of outcomes. See how the "
                       "columns are read with reproaudit import --format text",
                       options->items.id);
    for (char **name = options->items.means; name && *name; name++)
        if (!has_metric(run, *name))
            return ra_fail(error,
                           "--mean %s: no table of items has such a column of numbers. See how the "
                           "columns are read with reproaudit import --format text",
                           *name);
    return !options->items.pass_at || has_pass_at ||
           ra_fail(error, "--pass-at: no table of items has a column of right and wrong answers");
}

static RaRun *load_run(const char *const *given, const RaReadOptions *options, GHashTable *refuted,
                       GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, g_strv_length((char **)given) + 1);
    for (guint i = 0; given[i]; i++) {
        paths[i] = ra_folder_resolve(given[i], error);
        if (!paths[i])
            return NULL;
    }
    const char *label = ra_text_file_label(paths[0]);
    g_auto(Files) files = {.entries = ra_listing_new((const char *const *)paths, error)};
    if (!files.entries || !read_files(&files, options, error) ||
        !check_has_results(&files, label, error))
        return NULL;
    g_autoptr(GHashTable) item_scores = find_item_scores(&files);
    g_autoptr(RaRun) run = merge_files(&files, refuted, error);
    if (!run || !check_item_flags(run, options, error)) {
        ra_fail_at(error, "%s", label);
        return NULL;
    }
    if (g_hash_table_size(item_scores) > 0)
        ra_item_suites_assign(run, item_scores);
    account_for_files(run, &files, options->fields != NULL);
    run->path = ra_run_intern(run, paths[0]);
    if (!run->id) {
        g_autofree char *name = g_filename_display_basename(label);
        run->id = ra_run_intern(run, name);
    }
    return g_steal_pointer(&run);
}

RaRun *ra_run_load_all(const char *const *paths, const RaReadOptions *options, GError **error)
{
    return ra_selection_check(paths, options, error) ? load_run(paths, options, NULL, error) : NULL;
}

RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error)
{
    return ra_run_load_all((const char *[]){path, NULL}, options, error);
}

typedef struct {
    const char *path;
    const RaReadOptions *options;
    GHashTable *refuted;
    RaRun *run;
    GError *error;
} LoadJob;

static void *run_load_job(void *pointer)
{
    LoadJob *job = pointer;
    job->run = load_run((const char *[]){job->path, NULL}, job->options, job->refuted, &job->error);
    return NULL;
}

/* Decides whether a file gets a second thread. A pipe never does: it could block while it waits for
 * its writer, which would delay reporting an error in the other file. */
static bool is_large_regular_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 1 << 18;
}

static bool guessed_repeats(const RaRun *run)
{
    for (guint i = 0; i < run->notes->len; i++) {
        RaFindingCode code = ((const RaFinding *)run->notes->pdata[i])->code;
        if (code == RA_FINDING_NUMBERED_FILES_MERGED || code == RA_FINDING_SIMILAR_FILES_MERGED)
            return true;
    }
    return false;
}

/* Files that one run's values show not to be repeats must stay apart in every run, or the runs
 * would have no quantity in common. So a run that may have merged them is read again. */
static bool keep_apart_in_all(GPtrArray *runs, const RaReadOptions *options, GHashTable *refuted,
                              GError **error)
{
    for (guint i = 0; g_hash_table_size(refuted) > 0 && i + 1 < runs->len; i++) {
        RaRun *run = runs->pdata[i];
        if (!guessed_repeats(run))
            continue;
        RaRun *again = load_run((const char *[]){run->path, NULL}, options, refuted, error);
        if (!again)
            return false;
        runs->pdata[i] = again;
        ra_run_free(run);
    }
    return true;
}

GPtrArray *ra_run_load_each(const char *const *paths, const RaReadOptions *options, GError **error)
{
    if (!ra_selection_check(paths, options, error))
        return NULL;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    g_autoptr(GHashTable) refuted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (paths[runs->len]) {
        /* Load at most two files at once, since parsing takes many times a file's size in
         * memory. */
        LoadJob pair[] = {{.path = paths[runs->len], .options = options, .refuted = refuted},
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
    return keep_apart_in_all(runs, options, refuted, error) ? g_steal_pointer(&runs) : NULL;
}
