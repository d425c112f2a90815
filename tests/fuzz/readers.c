/* Fuzzes the readers. The input is one result file or, if it has form feeds, a directory of files.
 * Any run that can be read must be written as a record that reads back with the same results and
 * failures. If the first of several files is a reader description, the others are read with it. */
#include "target.h"

#include "base/json/deferred.h"
#include "base/json/print.h"
#include "description/description.h"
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

/* Moves *bytes past the description, if there is one. */
static GPtrArray *take_description(const char **bytes, size_t *size)
{
    const char *feed = memchr(*bytes, '\f', *size);
    g_autofree char *text = feed ? g_utf8_make_valid(*bytes, feed - *bytes) : NULL;
    g_autoptr(cJSON) list = text ? ra_json_parse(text, RA_FIRST_LINE, NULL) : NULL;
    GPtrArray *readers = ra_json_first(list) ? ra_descriptions_parse(list, NULL) : NULL;
    if (readers) {
        *size -= (size_t)(feed + 1 - *bytes);
        *bytes = feed + 1;
    }
    return readers;
}

/* Only files larger than any input here reach this parser, so it is called directly. */
static void check_deferring(const char *bytes, size_t size)
{
    static const char *const keys[] = {"doc", "resps", "results", NULL};
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    text[strcspn(text, "\n")] = '\0';
    g_autoptr(cJSON) whole = ra_json_parse(text, RA_FIRST_LINE, NULL);
    g_autoptr(cJSON) partial = ra_json_parse_deferring(text, strlen(text), keys);
    bool is_complete = partial != NULL;
    for (const char *const *key = keys; is_complete && *key; key++)
        is_complete = ra_json_parse_deferred(partial, *key, NULL);
    g_autofree char *expected = whole ? ra_json_canonical(whole) : NULL;
    g_autofree char *actual = is_complete ? ra_json_canonical(partial) : NULL;
    if (expected && partial && g_strcmp0(expected, actual) != 0)
        g_error("deferring changes the value");
}

static RaRun *load(const char *bytes, size_t size, GError **error)
{
    static char *keys[] = {"size", NULL};
    g_autoptr(GPtrArray) readers = take_description(&bytes, &size);
    const RaReadOptions options = {.readers = readers,
                                   .keys = size % 8 == 0 ? keys : NULL,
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
    check_deferring((const char *)data, size);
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
