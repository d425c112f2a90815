#include "tensor/kld/kld.h"

#include "base/digest.h"
#include "tensor/jobs.h"

enum {
    SLAB_ROWS = 4096,        /* measured in parallel before the tally takes them */
    JOB_BYTES = 16 << 20,    /* of both sides: enough for the system to read ahead of a thread */
    JOBS_FOR_A_THREAD = 8,   /* at least, so that the threads end together */
    MAPPED_BYTES = 32 << 20, /* by all threads together */
    /* Unmapping interrupts every other thread, so many threads copy instead. */
    MOST_MAPPING_THREADS = 8,
};

static void tell(const RaKldOptions *options, const char *things, guint done, guint total)
{
    if (options->progress.tell)
        options->progress.tell(options->progress.data, things, done, total);
}

typedef struct {
    const RaWindow *window;
    const char *sha256;
} HashedFile;

typedef struct {
    const RaKldOptions *options;
    GArray *files; /* HashedFile */
} Hashing;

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
    const Hashing *hashing = data;
    HashedFile file = g_array_index(hashing->files, HashedFile, index);
    if (worker == 0)
        tell(hashing->options, "files hashed", (guint)index, hashing->files->len);
    g_autofree char *found = ra_digest_file(file.window->path, error);
    if (found && g_ascii_strcasecmp(found, file.sha256) != 0)
        return ra_fail(error, "%s: window %u: the SHA-256 is %s, and " RA_MANIFEST_NAME " says %s",
                       file.window->path, file.window->number, found, file.sha256);
    return found != NULL;
}

static bool check_hashes(RaKld *kld, const RaKldOptions *options, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(HashedFile));
    for (RaSide side = 0; side < RA_SIDES; side++)
        list_hashed_files(kld->captures[side], files);
    *(options->skips_hashes ? &kld->hashes_skipped : &kld->hashes_checked) = files->len;
    return ra_jobs_run(check_hash, &(Hashing){options, files}, kld->hashes_checked,
                       options->threads, error);
}

/* Some rows of one pair of windows. */
typedef struct {
    const RaWindowMatch *lineup;
    const RaKldOptions *options;
    GPtrArray *meters; /* RaRowMeter for each worker, or NULL until it needs one */
    RaKldRow *rows;
    const RaWindowPair *pair;
    guint first;
    guint count;
    guint rows_in_a_job;
    bool in_place;
    guint rows_before; /* in all earlier slabs */
} Slab;

static bool measure_rows(void *data, size_t job, guint worker, GError **error)
{
    const Slab *slab = data;
    guint start = (guint)job * slab->rows_in_a_job;
    if (worker == 0)
        tell(slab->options, "rows compared", slab->rows_before + start, slab->lineup->positions);
    if (!slab->meters->pdata[worker])
        slab->meters->pdata[worker] = ra_row_meter_new(slab->lineup, slab->options->kernel);
    RaRowRun run = {slab->pair, slab->first + start, MIN(slab->rows_in_a_job, slab->count - start),
                    slab->in_place, slab->rows + start};
    return ra_rows_measure(slab->meters->pdata[worker], run, error);
}

static void plan_jobs(Slab *slab)
{
    guint threads = slab->options->threads;
    uint64_t row_bytes =
        slab->pair->windows[RA_REFERENCE]->row_bytes + slab->pair->windows[RA_CANDIDATE]->row_bytes;
    uint64_t room = MIN(JOB_BYTES, MAPPED_BYTES / threads);
    slab->in_place = threads <= MOST_MAPPING_THREADS && row_bytes <= room;
    guint by_size = (guint)((slab->in_place ? room : JOB_BYTES) / row_bytes);
    slab->rows_in_a_job = MAX(1, MIN(by_size, slab->count / threads / JOBS_FOR_A_THREAD));
}

static bool measure_window(Slab *slab, guint window, RaKldTally *tally, GError **error)
{
    guint threads = slab->options->threads;
    slab->pair = ra_window_match_pair(slab->lineup, window);
    for (slab->first = 0; slab->first < slab->pair->rows; slab->first += slab->count) {
        slab->count = MIN(slab->pair->rows - slab->first, SLAB_ROWS);
        plan_jobs(slab);
        guint jobs = (slab->count + slab->rows_in_a_job - 1) / slab->rows_in_a_job;
        if (!ra_jobs_run(measure_rows, slab, jobs, threads, error))
            return false;
        for (guint i = 0; i < slab->count; i++)
            ra_kld_tally_add(tally, window, slab->first + i, &slab->rows[i]);
        slab->rows_before += slab->count;
    }
    return true;
}

static bool measure(RaKld *kld, const RaKldOptions *options, GError **error)
{
    g_autoptr(RaKldTally) tally = ra_kld_tally_new(kld->lineup);
    g_autoptr(GPtrArray) meters = g_ptr_array_new_with_free_func((GDestroyNotify)ra_row_meter_free);
    g_ptr_array_set_size(meters, (int)options->threads);
    g_autofree RaKldRow *rows = g_new(RaKldRow, SLAB_ROWS);
    Slab slab = {.lineup = kld->lineup, .options = options, .meters = meters, .rows = rows};
    for (guint window = 0; window < kld->lineup->pairs->len; window++)
        if (!measure_window(&slab, window, tally, error))
            return false;
    kld->summary = ra_kld_tally_finish(tally);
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
    kld->lineup = ra_window_match_new(kld->captures[RA_REFERENCE], kld->captures[RA_CANDIDATE],
                                      options->stated, error);
    bool is_measured =
        kld->lineup && check_hashes(kld, options, error) && measure(kld, options, error);
    return is_measured ? g_steal_pointer(&kld) : NULL;
}

void ra_kld_free(RaKld *kld)
{
    if (!kld)
        return;
    ra_window_match_free(kld->lineup);
    for (RaSide side = 0; side < RA_SIDES; side++)
        ra_capture_free(kld->captures[side]);
    g_free(kld);
}
