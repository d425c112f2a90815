#include "readers/large_table.h"

#include "base/two_threads.h"
#include "formats/generic/generic.h"
#include "formats/items/items.h"
#include "formats/merge/quantity.h"
#include "formats/syntax/delimited.h"
#include "readers/file.h"
#include "record/editing/copy.h"
#include "record/names/vocabulary.h"

#include <string.h>
#include <sys/stat.h>

#define MIN_BYTES (1 << 22)
/* With fewer, a system's own lines may not show that they are items. */
#define MIN_BYTES_PER_SYSTEM (1 << 14)

/* Where a line names its system. */
typedef struct {
    char separator; /* NUL for JSON Lines */
    guint column;
    const char *member; /* in quotes, for JSON Lines */
} Place;

/* The cell in this column. Its start is NULL if there is none, or if a quote goes on to the next
 * line. */
static RaLine csv_cell(RaLine line, char separator, guint column)
{
    RaLine cell = {.start = column == 0 ? line.start : NULL};
    bool is_quoted = false;
    guint current = 0;
    for (const char *at = line.start; at < line.start + line.length; at++) {
        is_quoted ^= *at == '"';
        if (*at != separator || is_quoted)
            cell.length += current == column;
        else if (++current == column)
            cell.start = at + 1;
    }
    return is_quoted ? (RaLine){0} : cell;
}

/* This need not parse the line well. If one system's lines land in two shares, joining them fails.
 */
static RaLine system_in(RaLine line, Place place)
{
    if (place.separator)
        return csv_cell(line, place.separator, place.column);
    const char *at = g_strstr_len(line.start, (gssize)line.length, place.member);
    return (RaLine){.start = at, .length = at ? strcspn(at, ",}\n") : 0};
}

static void free_text(void *text)
{
    if (text)
        g_string_free(text, TRUE);
}

/* A new array with a GString of lines for each system, or NULL. */
static GPtrArray *deal_lines(const GString *text, Place place)
{
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(free_text);
    g_autoptr(GHashTable) by_system = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) system = g_string_new(NULL);
    RaLine first = ra_line_first(text->str);
    for (RaLine line = place.separator ? ra_line_next(first) : first; line.start;
         line = ra_line_next(line)) {
        if (line.length == 0)
            continue;
        RaLine cell = system_in(line, place);
        if (!cell.start || shares->len > text->len / MIN_BYTES_PER_SYSTEM)
            return NULL;
        g_string_append_len(g_string_truncate(system, 0), cell.start, (gssize)cell.length);
        GString *share = g_hash_table_lookup(by_system, system->str);
        if (!share) {
            share = g_string_new_len(first.start, place.separator ? (gssize)first.length + 1 : 0);
            g_hash_table_insert(by_system, g_strdup(system->str), share);
            g_ptr_array_add(shares, share);
        }
        g_string_append_len(share, line.start, (gssize)line.length + !ra_line_lacks_newline(line));
    }
    return shares->len > 1 ? g_steal_pointer(&shares) : NULL;
}

static bool find_column(RaLine header, const char *name, Place *place)
{
    for (place->column = 0; place->column < RA_MAX_COLUMN_READINGS; place->column++) {
        RaLine cell = csv_cell(header, place->separator, place->column);
        if (!cell.start)
            return false;
        g_autofree char *text = g_strdelimit(g_strndup(cell.start, cell.length), "\"", ' ');
        if (g_ascii_strcasecmp(g_strstrip(text), name) == 0)
            return true;
    }
    return false;
}

static GPtrArray *read_shares(const char *path, const RaReadOptions *options)
{
    g_autoptr(RaTextFile) file = ra_text_open(path, options->encoding, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!file || !ra_lines_append(file, text, NULL))
        return NULL;
    Place place = {0};
    if (*text->str != '{')
        place.separator = ra_delimited_detect(text->str);
    GPtrArray *shares = NULL;
    for (const char *const *name = ra_name_list_words(RA_NAMES_SYSTEM_FIELD); *name && !shares;
         name++) {
        g_autofree char *member = g_strdup_printf("\"%s\":", *name);
        place.member = member;
        RaLine first = ra_line_first(text->str);
        if (!first.start || !(place.separator ? find_column(first, *name, &place)
                                              : ra_line_contains(first, member)))
            continue;
        while (!ra_text_ended(file))
            if (!ra_lines_append(file, text, NULL))
                return NULL;
        shares = deal_lines(text, place);
    }
    return shares;
}

typedef struct {
    const char *path;
    const RaReadOptions *options;
    GPtrArray *texts;
    GPtrArray *runs;
} Reader;

static bool read_share(guint index, void *data, G_GNUC_UNUSED GError **error)
{
    const Reader *reader = data;
    g_autoptr(RaSource) source = ra_source_from_text(
        reader->path, g_steal_pointer(&reader->texts->pdata[index]), reader->options);
    g_autoptr(GError) unused = NULL;
    RaRun *run = ra_source_format(source) == &ra_format_rows
                     ? ra_source_read(source, &ra_format_rows, &unused)
                     : NULL;
    reader->runs->pdata[index] = run;
    if (run)
        g_array_set_size(run->answers, 0);
    return run && ra_items_were_read(run) && run->rows->len > 0;
}

static bool add_share(RaRun *run, RaRun *share)
{
    for (guint i = 0; i < share->quantities->len; i++) {
        RaQuantity *quantity = share->quantities->pdata[i];
        if (!quantity->key.row || !ra_merge_move(run, quantity, &quantity->key, NULL))
            return false;
    }
    for (guint i = 0; i < share->failures->len; i++) {
        RaFailure failure = g_array_index(share->failures, RaFailure, i);
        failure.measurement = NULL; /* it gives a line of the share, and not of the file */
        failure.row = share->rows->pdata[0];
        ra_run_add_failure(run, failure);
    }
    ra_run_copy_columns(run, share);
    ra_run_share_strings(run, share);
    return true;
}

static void free_run(void *run)
{
    if (run)
        ra_run_free(run);
}

RaRun *ra_large_table_read(const char *path, const RaReadOptions *options)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < MIN_BYTES ||
        (size_t)status.st_size > RA_MAX_TEXT_BYTES)
        return NULL;
    g_autoptr(GPtrArray) texts = read_shares(path, options);
    if (!texts)
        return NULL;
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(free_run);
    g_ptr_array_set_size(shares, (gint)texts->len);
    if (!ra_in_two_threads(texts->len, read_share, &(Reader){path, options, texts, shares}, true,
                           NULL))
        return NULL;
    g_autoptr(RaRun) run = ra_run_new();
    for (guint i = 0; i < shares->len; i++)
        if (!add_share(run, shares->pdata[i]))
            return NULL;
    ra_findings_move(run->notes, ((RaRun *)shares->pdata[0])->notes);
    return ra_run_finish(run, NULL) ? g_steal_pointer(&run) : NULL;
}
