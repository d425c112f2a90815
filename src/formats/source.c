#include "formats/source.h"

#include "formats/syntax/delimited.h"
#include "formats/syntax/json_values.h"
#include "formats/syntax/markdown.h"
#include "formats/syntax/numerals.h"
#include "formats/syntax/yaml.h"

#include <string.h>

/* A JSON Lines file, or a CSV file of generated answers, is streamed after about this many bytes.
 */
#define HEAD_BYTES ((size_t)1 << 20)

struct RaSource {
    const RaReadOptions *options;
    char *name;
    RaSyntax syntax;
    GString *text;
    RaContent content; /* of `text` */
    cJSON *yaml;
    GError *parse_error; /* reported later, by ra_source_check() */

    RaTextFile *file; /* still has unread lines if the source is streamed; or NULL */
    RaJsonValues *json;
    RaDelimited csv;
    GString *open_row; /* the lines of a streamed CSV row whose quote has not closed yet */
    bool was_streamed;
};

static bool has_ended(const RaSource *source)
{
    return !source->file || ra_text_ended(source->file);
}

/* Whether the last line is a complete object, as in JSON Lines but not in an indented document. */
static bool ends_with_record(const char *text)
{
    RaLine all = ra_line_trim((RaLine){text, strlen(text), 1});
    if (!ra_line_ends(all, '}'))
        return false;
    const char *start = all.start + all.length - 1;
    while (start > text && start[-1] != '\n')
        start--;
    return *start == '{';
}

static void detect_texts(RaSource *source)
{
    source->csv.separator = ra_delimited_detect_texts(source->text->str);
    source->csv.holds_texts = source->csv.separator != '\0';
}

/* Reads the whole file, or only its start if it can be streamed. */
static bool read_head(RaSource *source, GError **error)
{
    GString *text = source->text;
    while (!has_ended(source)) {
        size_t before = text->len;
        if (!ra_lines_append(source->file, text, error))
            return false;
        if (before == 0)
            detect_texts(source);
        /* Read past HEAD_BYTES first, because a file of one long line is a single document. */
        if (before >= HEAD_BYTES &&
            (source->csv.holds_texts || ends_with_record(text->str + before)))
            return true;
        if (before >= 16 * HEAD_BYTES &&
            !ra_text_check_size(ra_text_known_size(source->file), error))
            return false;
    }
    return true;
}

static bool parse_json(RaSource *source, GError **error)
{
    bool is_complete = has_ended(source);
    source->json = ra_json_values_new(&source->content);
    bool ok = ra_json_values_feed(source->json, source->text->str, error) &&
              (!is_complete || ra_json_values_finish(source->json, error));
    guint values_started = source->content.values->len + !ok;
    source->syntax = is_complete && values_started == 1 ? RA_SYNTAX_JSON : RA_SYNTAX_JSON_LINES;
    return ok;
}

static void skip_all_lines(RaContent *content, const char *text)
{
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line))
        ra_content_skip_line(content, line);
}

static bool parse_csv(RaSource *source, GError **error)
{
    source->syntax = RA_SYNTAX_CSV;
    source->csv.table.content = &source->content;
    const char *rest = ra_delimited_feed(&source->csv, source->text->str, has_ended(source), error);
    g_string_assign(source->open_row, rest ? rest : "");
    return rest && ra_numerals_normalise(&source->content, source->options->decimal_mark,
                                         source->csv.separator, error);
}

static bool parse(RaSource *source, GError **error)
{
    const char *text = source->text->str;
    RaContent *content = &source->content;
    char mark = source->options->decimal_mark;
    if (source->csv.holds_texts)
        return parse_csv(source, error);
    if (has_ended(source) && ra_markdown_detect(text)) {
        source->syntax = RA_SYNTAX_MARKDOWN;
        return ra_markdown_parse(text, content, error) &&
               ra_numerals_normalise(content, mark, '|', error);
    }
    if (!has_ended(source) || ra_json_values_detect(text))
        return parse_json(source, error);
    source->csv.separator = ra_delimited_detect(text);
    if (source->csv.separator)
        return parse_csv(source, error);
    source->syntax = RA_SYNTAX_TEXT;
    skip_all_lines(content, text);
    return true;
}

static RaSource *new_source(const char *path, GString *text, const RaReadOptions *options)
{
    RaSource *source = g_new(RaSource, 1);
    *source = (RaSource){.options = options,
                         .name = g_filename_display_basename(path),
                         .text = text,
                         .content = ra_content_new(),
                         .open_row = g_string_new(NULL)};
    source->name[ra_length_without_compression(source->name)] = '\0';
    return source;
}

RaSource *ra_source_from_text(const char *path, GString *text, const RaReadOptions *options)
{
    RaSource *source = new_source(path, text, options);
    detect_texts(source);
    parse(source, &source->parse_error);
    return source;
}

RaSource *ra_source_open(RaInputFile file, const RaReadOptions *options, GError **error)
{
    g_autoptr(RaSource) source = new_source(file.path, g_string_new(NULL), options);
    source->file = ra_input_open_text(file, options->encoding, error);
    if (!source->file || !read_head(source, error))
        return NULL;
    parse(source, &source->parse_error);
    source->yaml = has_ended(source) ? ra_yaml_parse(source->text->str) : NULL;
    return g_steal_pointer(&source);
}

void ra_source_free(RaSource *source)
{
    g_clear_pointer(&source->json, ra_json_values_free);
    g_clear_pointer(&source->file, ra_text_close);
    g_clear_error(&source->parse_error);
    cJSON_Delete(source->yaml);
    ra_table_clear(&source->csv.table);
    g_string_free(source->open_row, TRUE);
    ra_content_clear(&source->content);
    g_string_free(source->text, TRUE);
    g_free(source->name);
    g_free(source);
}

bool ra_source_add_log(RaSource *source, RaInputFile file, GError **error)
{
    g_autoptr(GString) log = ra_lines_read(file, source->options->encoding, error);
    if (!log)
        return ra_fail_at(error, "its standard error");
    skip_all_lines(&source->content, log->str);
    if (!ra_source_first(source) && log->len > 0)
        g_string_prepend(source->text, g_string_append_c(log, '\n')->str);
    return true;
}

RaSyntax ra_source_syntax(const RaSource *source)
{
    return source->syntax;
}

const RaReadOptions *ra_source_options(const RaSource *source)
{
    return source->options;
}

const char *ra_source_name(const RaSource *source)
{
    return source->name;
}

const char *ra_source_text(const RaSource *source)
{
    return source->text->str;
}

const char *ra_source_crash(const RaSource *source)
{
    return source->content.crash;
}

static const cJSON *first_value(const RaSource *source)
{
    const GArray *values = source->content.values;
    return values->len > 0 ? g_array_index(values, RaLocatedValue, 0).value : NULL;
}

const cJSON *ra_source_document(const RaSource *source)
{
    return source->syntax == RA_SYNTAX_JSON ? first_value(source) : NULL;
}

const cJSON *ra_source_yaml(const RaSource *source)
{
    return source->yaml;
}

const cJSON *ra_source_first(const RaSource *source)
{
    const cJSON *value = first_value(source);
    const cJSON *record = value && cJSON_IsArray(value) ? value->child : value;
    return cJSON_IsObject(record) ? record : NULL;
}

bool ra_source_has_columns(const RaSource *source, const char *const *names)
{
    const cJSON *first = ra_source_first(source);
    GHashTable *columns = source->content.columns;
    for (; *names; names++)
        if (!ra_json_get(first, *names) && !(columns && g_hash_table_contains(columns, *names)))
            return false;
    return first != NULL;
}

bool ra_source_check(const RaSource *source, GError **error)
{
    return !source->parse_error || ra_fail(error, "%s", source->parse_error->message);
}

static bool visit_value(const cJSON *value, RaRecordReader *read, void *data, GError **error)
{
    if (!cJSON_IsArray(value))
        return read(value, data, error);
    guint index = 0;
    for (const cJSON *record = value->child; record; record = record->next, index++)
        if (!(cJSON_IsObject(record) ? read(record, data, error)
                                     : ra_json_expected(record, "an object", error)))
            return ra_fail_at(error, "[%u]", index);
    return true;
}

static bool visit_from(const RaSource *source, guint start, RaRecordReader *read, void *data,
                       GError **error)
{
    for (guint i = start; i < source->content.values->len; i++) {
        RaLocatedValue located = g_array_index(source->content.values, RaLocatedValue, i);
        if (!visit_value(located.value, read, data, error))
            return source->syntax != RA_SYNTAX_JSON && ra_fail_at(error, "line %u", located.line);
    }
    return true;
}

/* Reading as much again as is left over keeps the time linear for a very long cell. */
static bool read_more_rows(RaSource *source, GError **error)
{
    GString *text = source->open_row;
    for (size_t wanted = 2 * text->len; text->len <= wanted && !has_ended(source);)
        if (!ra_lines_append(source->file, text, error) || !ra_text_check_size(text->len, error))
            return false;
    const char *rest = ra_delimited_feed(&source->csv, text->str, has_ended(source), error);
    if (rest)
        g_string_erase(text, 0, rest - text->str);
    return rest != NULL;
}

/* The decimal mark is inferred from a whole file, so its start is parsed again. */
static bool reread_rows(RaSource *source, GError **error)
{
    while (!has_ended(source))
        if (!ra_lines_append(source->file, source->text, error) ||
            !ra_text_check_size(source->text->len, error))
            return false;
    ra_table_clear(&source->csv.table);
    g_array_set_size(source->content.values, 0);
    source->csv = (RaDelimited){.separator = source->csv.separator, .holds_texts = true};
    return parse_csv(source, error);
}

/* Adds the values of the next lines of a streamed file to the content. */
static bool read_more(RaSource *source, GString *piece, GError **error)
{
    source->was_streamed = true;
    if (source->csv.holds_texts)
        return read_more_rows(source, error);
    return ra_lines_append(source->file, g_string_truncate(piece, 0), error) &&
           ra_json_values_feed(source->json, piece->str, error) &&
           (!has_ended(source) || ra_json_values_finish(source->json, error));
}

bool ra_source_each(RaSource *source, RaRecordReader *read, void *data, GError **error)
{
    g_assert(!source->was_streamed);
    if (!ra_source_check(source, error) || !visit_from(source, 0, read, data, error))
        return false;
    guint head_count = source->content.values->len;
    g_autoptr(GString) piece = g_string_new(NULL);
    while (!has_ended(source)) {
        if (!read_more(source, piece, error) || !visit_from(source, head_count, read, data, error))
            return false;
        g_array_set_size(source->content.values, head_count);
    }
    return true;
}

void ra_source_defer(RaSource *source, const char *const *keys)
{
    if (source->json)
        ra_json_values_defer(source->json, keys);
}

static bool collect(const cJSON *record, void *data, G_GNUC_UNUSED GError **error)
{
    GArray *records = data;
    RaLocatedValue located = {.value = (cJSON *)record, .index = records->len};
    g_array_append_val(records, located);
    return true;
}

GArray *ra_source_head(const RaSource *source)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    visit_from(source, 0, collect, records, NULL);
    return records;
}

GArray *ra_source_all(RaSource *source, GError **error)
{
    g_assert(!source->was_streamed);
    if (!ra_source_check(source, error) ||
        (source->file && !ra_text_check_size(ra_text_known_size(source->file), error)))
        return NULL;
    if (source->csv.holds_texts && !has_ended(source) && !reread_rows(source, error))
        return NULL;
    g_autoptr(GString) piece = g_string_new(NULL);
    for (size_t size = source->text->len; !has_ended(source); size += piece->len)
        if (!ra_text_check_size(size, error) || !read_more(source, piece, error))
            return NULL;

    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    for (guint i = 0; i < source->content.values->len; i++) {
        RaLocatedValue located = g_array_index(source->content.values, RaLocatedValue, i);
        if (!cJSON_IsArray(located.value))
            g_array_append_val(records, located);
        else if (!visit_value(located.value, collect, records, error))
            return NULL;
    }
    return g_steal_pointer(&records);
}
