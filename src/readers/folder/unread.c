#include "readers/folder/unread.h"

#include "readers/folder/file_name.h"
#include "readers/folder/job_log.h"
#include "record/context.h"
#include "record/names/infer_kind.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* What the first bytes show, for a file whose name does not. */
static RaFileUse use_by_signature(const char *path)
{
    static const struct {
        const char *start;
        RaFileUse use;
    } signatures[] = {
        {"\x1f\x8b", RA_FILE_PACKED},
        {"\x28\xb5\x2f\xfd", RA_FILE_PACKED},
        {"\xfd\x37zXZ", RA_FILE_PACKED},
        {"BZh9", RA_FILE_PACKED},
        {"PK\x03\x04", RA_FILE_PACKED},
        {"PAR1\x15", RA_FILE_OTHER_FORMAT},
        {"ARROW1", RA_FILE_OTHER_FORMAT},
        {"SQLite format 3", RA_FILE_OTHER_FORMAT},
        {"\x89HDF", RA_FILE_OTHER_FORMAT},
        {"\x93NUMPY", RA_FILE_OTHER_FORMAT},
        {"\x80\x04\x95", RA_FILE_OTHER_FORMAT},
        {"\x80\x05\x95", RA_FILE_OTHER_FORMAT},
        {"#!/", RA_FILE_CODE},
    };
    char start[16] = "";
    FILE *file = fopen(path, "rbe");
    if (!file)
        return RA_FILE_RESULTS;
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    (void)fclose(file);
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++)
        if (g_str_has_prefix(start, signatures[i].start))
            return signatures[i].use;
    return RA_FILE_RESULTS;
}

RaFileUse ra_unread_use_unopened(const RaFileEntry *entry)
{
    const char *name = entry->name;
    if (ra_file_is_named_as_model(name))
        return RA_FILE_MODEL;
    if (ra_file_has_extension(name, RA_NAMES_CODE_EXTENSION))
        return RA_FILE_CODE;
    if (ra_file_has_extension(name, RA_NAMES_PICTURE_EXTENSION))
        return RA_FILE_DOCUMENT;
    if (ra_file_has_extension(name, RA_NAMES_PACKED_EXTENSION))
        return RA_FILE_PACKED;
    if (ra_file_has_extension(name, RA_NAMES_BINARY_DATA_EXTENSION))
        return ra_file_is_named_as_configuration(name) ? RA_FILE_CONFIGURATION
                                                       : RA_FILE_OTHER_FORMAT;
    RaFileUse use = use_by_signature(entry->path);
    /* A job's log may start with a copy of its script. */
    return use == RA_FILE_CODE && ra_file_is_named_as_log(name) ? RA_FILE_RESULTS : use;
}

bool ra_has_key_from(const cJSON *object, RaNameListId keys)
{
    for (const char *const *key = ra_name_list_words(keys); *key; key++)
        if (ra_json_get(object, *key))
            return true;
    return false;
}

bool ra_kind_is_measured(RaKind kind)
{
    return kind != RA_KIND_UNKNOWN && kind != RA_KIND_SIZE && kind != RA_KIND_COUNT &&
           kind != RA_KIND_SENSOR;
}

/* The numbers in a text that have a name before them, as in "accuracy: 0.8" or <f1>0.7</f1>. */
typedef struct {
    guint lines;
    guint metrics;   /* the name is that of a metric */
    guint fractions; /* the number is not whole, and the name is not that of a setting */
} NamedNumbers;

static NamedNumbers count_named_numbers(const char *text)
{
    const gssize searched_bytes = 1 << 16;
    g_autofree char *start = g_strndup(text, (gsize)searched_bytes);
    g_autoptr(GRegex) regex = g_regex_new(
        "([A-Za-z][\\w@/ ,-]{0,60}?)[\"']? *[:=>|\\t][ \\t\"']*-?\\d+(\\.\\d+)?(?![\\d.:-])",
        G_REGEX_RAW, 0, NULL);
    NamedNumbers found = {0};
    for (RaLine line = ra_line_first(start); line.start; line = ra_line_next(line))
        found.lines += ra_line_trim(line).length > 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, start, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (ra_context_is_never_result(name))
            continue;
        found.metrics += ra_kind_is_measured(ra_infer_kind(name));
        found.fractions += g_match_info_get_match_count(match) > 2;
    }
    return found;
}

/* A log that mentions a speed is not a result file, but a text that is mostly metrics is. */
static bool text_may_hold_results(const char *name, const char *text)
{
    bool is_log = ra_file_is_named_as_log(name);
    if (ra_file_name_has_word(name, RA_NAMES_RESULT_FILE) && !is_log)
        return strpbrk(text, "0123456789") != NULL;
    if (is_log)
        return false;
    NamedNumbers found = count_named_numbers(text);
    if (ra_file_has_extension(name, RA_NAMES_TEXT_DATA_EXTENSION))
        return found.metrics > 0 || found.fractions > 0;
    return found.metrics > 0 && 4 * found.metrics >= found.lines;
}

/* Whether a line starts a JSON object, and not a Python dict or a message in brackets. */
static bool has_json(const char *text)
{
    return g_regex_match_simple("^[ \\t]*(?:\\[\\s*)?\\{\\s*\"", text,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static bool has_text(const cJSON *node)
{
    for (const cJSON *child = node->child; child; child = child->next)
        if (has_text(child))
            return true;
    return cJSON_IsString(node);
}

/* Whether a table's first row has fewer values than its first line has names. */
static bool has_empty_cell(const RaSource *source)
{
    if (ra_source_syntax(source) != RA_SYNTAX_CSV)
        return false;
    const char *text = ra_source_text(source);
    int names = 1;
    for (const char *at = text; *at && *at != '\n'; at++)
        names += strchr(",;\t", *at) != NULL;
    return cJSON_GetArraySize(ra_source_first(source)) < names;
}

/* Valid data with text and no numbers, such as prompts or a manifest, is not a result file. */
static RaFileUse use_of_data(const RaFileEntry *entry, const RaSource *source, bool is_valid)
{
    const cJSON *content = ra_source_document(source);
    content = content ? content : ra_source_first(source);
    if (!content && g_regex_match_simple("^\\s*\\[\\s*\".*\"\\s*]\\s*$", ra_source_text(source),
                                         G_REGEX_RAW, 0))
        return RA_FILE_OTHER; /* a list of texts on one line, which is not parsed as JSON */
    if (!is_valid || !content)
        return RA_FILE_INVALID;
    if (ra_file_is_named_as_configuration(entry->name))
        return RA_FILE_CONFIGURATION;
    if (!has_text(content) || has_empty_cell(source) ||
        ra_has_key_from(content, RA_NAMES_RESULT_FILE) ||
        ra_file_name_has_word(entry->name, RA_NAMES_RESULT_FILE))
        return RA_FILE_EMPTY;
    return RA_FILE_OTHER;
}

/* Whether a file that could not be parsed holds records, and not just lines that resemble them. */
static bool holds_records(const RaFileEntry *entry, const RaSource *source)
{
    RaSyntax syntax = ra_source_syntax(source);
    if (syntax == RA_SYNTAX_JSON || syntax == RA_SYNTAX_JSON_LINES)
        return has_json(ra_source_text(source));
    return ra_source_first(source) || ra_file_has_extension(entry->name, RA_NAMES_TEXT_EXTENSION);
}

static RaFileUse use_of_text(const RaFileEntry *entry, const RaSource *source, bool is_valid,
                             char **line)
{
    const char *name = entry->name;
    const char *text = ra_source_text(source);
    bool is_log = ra_file_is_named_as_log(name);
    bool is_data = ra_file_has_extension(name, RA_NAMES_TEXT_DATA_EXTENSION);
    if (!is_log && ra_file_is_named_as_configuration(name))
        return is_data && count_named_numbers(text).metrics > 0 && strstr(text, "results")
                   ? RA_FILE_OTHER_FORMAT
                   : RA_FILE_CONFIGURATION;
    *line = is_data ? NULL : ra_job_log_find_stop(entry, source, false);
    if (*line)
        return RA_FILE_STOPPED_JOB;
    if (!is_valid && !is_data && holds_records(entry, source))
        return RA_FILE_INVALID;
    if (!text[strspn(text, " \t\n")] && !is_log &&
        ra_file_name_has_word(name, RA_NAMES_RESULT_FILE))
        return RA_FILE_EMPTY;
    if (text_may_hold_results(name, text))
        return RA_FILE_OTHER_FORMAT;
    return is_log ? RA_FILE_LOG : RA_FILE_OTHER;
}

RaFileUse ra_unread_use(const RaFileEntry *entry, const RaSource *source, bool is_known_format,
                        const GError *cause, char **line)
{
    const char *name = entry->name;
    bool is_valid = g_error_matches(cause, RA_ERROR, RA_ERROR_NO_RESULTS);
    bool is_data =
        ra_file_has_extension(name, RA_NAMES_DATA_EXTENSION) || g_str_has_suffix(name, ".tsv");
    if (is_known_format)
        return is_valid ? RA_FILE_OTHER : RA_FILE_INVALID;
    if (ra_file_is_named_as_document(name))
        return RA_FILE_DOCUMENT;
    if (source)
        return is_data ? use_of_data(entry, source, is_valid)
                       : use_of_text(entry, source, is_valid, line);
    if (is_data || ra_file_has_extension(name, RA_NAMES_TEXT_EXTENSION) ||
        ra_file_has_extension(name, RA_NAMES_TEXT_DATA_EXTENSION) || access(entry->path, R_OK) != 0)
        return RA_FILE_INVALID;
    return ra_file_name_has_word(name, RA_NAMES_RESULT_FILE) ? RA_FILE_OTHER_FORMAT : RA_FILE_OTHER;
}
