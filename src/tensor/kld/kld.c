#include "tensor/kld/kld.h"

#include "base/digest.h"
#include "tensor/jobs.h"
#include "tensor/kld/findings.h"

enum {
    GROUP_ROWS = 4096,       /* rows measured in parallel before they are accumulated */
    JOB_BYTES = 16 << 20,    /* both sides together; large enough to benefit from read-ahead */
    MIN_JOBS_PER_THREAD = 8, /* so that all threads finish at about the same time */
    MAPPED_BYTES = 32 << 20, /* the most that all threads together map at once */
    /* munmap() interrupts every other thread, so with more threads than this, read() is used. */
    MAX_MAPPING_THREADS = 8,
};

static void report_progress(const RaKldOptions *options, const char *unit, guint done, guint total)
{
    if (options->progress.report)
        options->progress.report(options->progress.data, unit, done, total);
}

typedef struct {
    const RaWindow *window;
    const char *sha256;
} HashedFile;

typedef struct {
    const RaKldOptions *options;
    GArray *files; /* HashedFile */
} HashJobs;

static void list_hashed_files(const RaCapture *capture, GArray *files)
{
    for (guint i = 0; i < capture->windows.list->len; i++) {
        const RaWindow *window = ra_capture_window(capture, i);
        g_autofree char *name = g_path_get_basename(window->path);
        HashedFile file = {window, g_hash_table_lookup(capture->manifest->hashes, name)};
        bool is_new = i == 0 || !g_str_equal(window->path, ra_capture_window(capture, i - 1)->path);
        if (file.sha256 && is_new)
            g_array_append_val(files, file);
    }
}

static bool check_hash(void *data, size_t index, guint worker, GError **error)
{
    const HashJobs *jobs = data;
    HashedFile file = g_array_index(jobs->files, HashedFile, index);
    if (worker == 0)
        report_progress(jobs->options, "files hashed", (guint)index, jobs->files->len);
    g_autofree char *actual = ra_digest_file(file.window->path, error);
    if (actual && g_ascii_strcasecmp(actual, file.sha256) != 0)
        return ra_fail(error,
                       "%s: window %u: the SHA-256 is %s, but " RA_MANIFEST_NAME
                       " lists %s. Copy or download the file again",
                       file.window->path, file.window->number, actual, file.sha256);
    return actual != NULL;
}

static bool check_hashes(RaKld *kld, const RaKldOptions *options, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(HashedFile));
    for (RaSide side = 0; side < RA_SIDES; side++)
        list_hashed_files(kld->captures[side], files);
    kld->hashes_skipped = options->skips_hashes ? files->len : 0;
    kld->hashes_checked = files->len - kld->hashes_skipped;
    return ra_jobs_run(check_hash, &(HashJobs){options, files}, kld->hashes_checked,
                       options->threads, error);
}

/* Consecutive rows of one pair of windows. They are divided into jobs and measured in parallel. */
typedef struct {
    const RaWindowMatch *match;
    const RaKldOptions *options;
    GPtrArray *workspaces; /* one RaRowWorkspace for each worker, created on first use */
    RaKldRow *rows;
    const RaWindowPair *pair;
    guint first;
    guint count;
    guint rows_per_job;
    bool uses_mapping;
    guint rows_before; /* the number of rows in all earlier groups */
} RowGroup;

static bool measure_rows(void *data, size_t job, guint worker, GError **error)
{
    const RowGroup *group = data;
    guint start = (guint)job * group->rows_per_job;
    if (worker == 0)
        report_progress(group->options, "rows compared", group->rows_before + start,
                        group->match->positions);
    if (!group->workspaces->pdata[worker])
        group->workspaces->pdata[worker] =
            ra_row_workspace_new(group->match, group->options->kernel);
    RaRowRange range = {group->pair, group->first + start,
                        MIN(group->rows_per_job, group->count - start), group->uses_mapping,
                        group->rows + start};
    return ra_rows_measure(group->workspaces->pdata[worker], range, error);
}

static void plan_jobs(RowGroup *group)
{
    guint threads = group->options->threads;
    uint64_t row_bytes = group->pair->windows[RA_REFERENCE]->row_bytes +
                         group->pair->windows[RA_CANDIDATE]->row_bytes;
    uint64_t max_mapped_bytes = MIN(JOB_BYTES, MAPPED_BYTES / threads);
    group->uses_mapping = threads <= MAX_MAPPING_THREADS && row_bytes <= max_mapped_bytes;
    guint max_rows = (guint)((group->uses_mapping ? max_mapped_bytes : JOB_BYTES) / row_bytes);
    group->rows_per_job = MAX(1, MIN(max_rows, group->count / threads / MIN_JOBS_PER_THREAD));
}

static bool measure_window(RowGroup *group, guint window, RaKldAccumulator *accumulator,
                           GError **error)
{
    guint threads = group->options->threads;
    group->pair = ra_window_match_pair(group->match, window);
    for (group->first = 0; group->first < group->pair->rows; group->first += group->count) {
        group->count = MIN(group->pair->rows - group->first, GROUP_ROWS);
        plan_jobs(group);
        guint jobs = (group->count + group->rows_per_job - 1) / group->rows_per_job;
        if (!ra_jobs_run(measure_rows, group, jobs, threads, error))
            return false;
        for (guint i = 0; i < group->count; i++)
            ra_kld_accumulator_add(accumulator, window, group->first + i, &group->rows[i]);
        group->rows_before += group->count;
    }
    return true;
}

static bool measure_all_windows(RaKld *kld, const RaKldOptions *options, GError **error)
{
    g_autoptr(RaKldAccumulator) accumulator = ra_kld_accumulator_new(kld->match);
    g_autoptr(GPtrArray) workspaces =
        g_ptr_array_new_with_free_func((GDestroyNotify)ra_row_workspace_free);
    g_ptr_array_set_size(workspaces, (int)options->threads);
    g_autofree RaKldRow *rows = g_new(RaKldRow, GROUP_ROWS);
    RowGroup group = {
        .match = kld->match, .options = options, .workspaces = workspaces, .rows = rows};
    for (guint window = 0; window < kld->match->pairs->len; window++)
        if (!measure_window(&group, window, accumulator, error))
            return false;
    kld->summary = ra_kld_accumulator_finish(accumulator);
    return true;
}

RaKld *ra_kld_compare(const char *reference, const char *candidate, const RaKldOptions *options,
                      GError **error)
{
    g_autoptr(RaKld) kld = g_new0(RaKld, 1);
    const char *paths[RA_SIDES] = {reference, candidate};
    for (RaSide side = 0; side < RA_SIDES; side++) {
        kld->captures[side] = ra_capture_open(paths[side], error);
        if (!kld->captures[side])
            return NULL;
    }
    kld->match = ra_window_match_new(kld->captures[RA_REFERENCE], kld->captures[RA_CANDIDATE],
                                     options->stated, error);
    if (!kld->match || !check_hashes(kld, options, error) ||
        !measure_all_windows(kld, options, error))
        return NULL;
    kld->findings = ra_kld_findings(kld->match, &kld->summary, kld->hashes_skipped);
    return g_steal_pointer(&kld);
}

void ra_kld_free(RaKld *kld)
{
    if (!kld)
        return;
    g_clear_pointer(&kld->findings, g_ptr_array_unref);
    ra_window_match_free(kld->match);
    for (RaSide side = 0; side < RA_SIDES; side++)
        ra_capture_free(kld->captures[side]);
    g_free(kld);
}
