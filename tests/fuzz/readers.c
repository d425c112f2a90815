/* Fuzzes the readers. The input is one result file or, if it has form feeds, a directory of files.
 * Any run that can be read must be written as a record that reads back with the same results and
 * failures. */
#include "target.h"

#include "formats/record/record.h"
#include "readers/load.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const file_names[] = {"run-1.json", "run-2.json", "ppl.stdout.txt",
                                         "ppl.stderr.txt"};
static char *scratch;

static void remove_scratch(void)
{
    g_rmdir(scratch);
}

static char *save(const char *name, const char *bytes, size_t size)
{
    char *path = g_build_filename(scratch, name, NULL);
    if (!g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("cannot write %s", path);
    return path;
}

static void remove_file(void *path)
{
    (void)g_remove(path);
    g_free(path);
}

static RaRun *load(const char *bytes, size_t size, GError **error)
{
    static char *keys[] = {"size", NULL};
    const RaReadOptions options = {.keys = size % 8 == 0 ? keys : NULL,
                                   .decimal_mark = size % 8 == 1 ? ',' : '\0'};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(remove_file);
    for (const char *end = bytes + size; paths->len < G_N_ELEMENTS(file_names);) {
        const char *feed = memchr(bytes, '\f', (size_t)(end - bytes));
        size_t length = (size_t)((feed ? feed : end) - bytes);
        g_ptr_array_add(paths, save(file_names[paths->len], bytes, length));
        if (!feed)
            break;
        bytes = feed + 1;
    }
    return ra_run_load(paths->len > 1 ? scratch : paths->pdata[0], &options, error);
}

static GHashTable *quantities_by_name(const RaRun *run)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        g_hash_table_insert(names, ra_key_name(&quantity->key, naming), quantity);
    }
    return names;
}

static void check_unchanged(void *name, void *value, void *copies)
{
    const RaQuantity *original = value;
    const RaQuantity *copy = g_hash_table_lookup(copies, name);
    if (!copy || ra_quantity_is_finite(copy) != ra_quantity_is_finite(original) ||
        (isfinite(original->value) && copy->value != original->value) ||
        ra_quantity_launch_count(copy) != ra_quantity_launch_count(original))
        g_error("the record changes or loses \"%s\"", (const char *)name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!scratch) {
        scratch = g_dir_make_tmp("reproaudit-fuzz-XXXXXX", NULL);
        (void)atexit(remove_scratch);
        g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(RaRun) run = load((const char *)data, size, &error);
    g_assert(!run != !error);
    if (!run)
        return 0;

    g_autoptr(GString) record = g_string_new(NULL);
    ra_record_write(run, record);
    g_autoptr(RaRun) copy = load(record->str, record->len, &error);
    if (!copy)
        g_error("the record cannot be read: %s", error->message);
    g_assert(copy->quantities->len == run->quantities->len);
    g_assert(copy->failures->len == run->failures->len);
    g_autoptr(GHashTable) originals = quantities_by_name(run);
    g_autoptr(GHashTable) copies = quantities_by_name(copy);
    g_hash_table_foreach(originals, check_unchanged, copies);
    return 0;
}
