#include "readers/load.h"

#include "readers/folder/selection.h"

#include <sys/stat.h>

static RaRun *load_run(const char *const *paths, const RaReadOptions *options, GHashTable *refuted,
                       GError **error)
{
    g_auto(RaRunFiles) files = {0};
    if (!ra_run_files_read(&files, paths, options, error))
        return NULL;
    const char *label = ra_text_file_label(files.paths[0]);
    g_autoptr(RaRun) run = ra_run_from_parts(files.parts, files.entries->len, refuted, error);
    if (!run || !ra_run_check_item_flags(run, options, error)) {
        ra_fail_at(error, "%s", label);
        return NULL;
    }
    ra_run_files_account(&files, options->fields != NULL, run);
    run->path = ra_run_intern(run, files.paths[0]);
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
