#include "readers/folder/markdown.h"

#include "readers/folder/names/file_name.h"
#include "readers/folder/printed_numbers.h"
#include "record/names/infer_kind.h"

static bool is_mostly_table(const char *text)
{
    guint rows = 0;
    guint lines = 0;
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        rows += ra_line_contains(line, "|");
        lines += ra_line_trim(line).length > 0;
    }
    return 2 * rows >= lines;
}

static bool starts_with_digit(const cJSON *cell)
{
    return cJSON_IsNumber(cell) || (cJSON_IsString(cell) && g_ascii_isdigit(*cell->valuestring));
}

bool ra_markdown_holds_results(const char *name, const RaSource *source)
{
    bool is_log = ra_file_is_named_as_log(name);
    if (!is_log && ra_file_name_has_word(name, RA_NAMES_RESULT_FILE))
        return true;
    if (ra_source_syntax(source) != RA_SYNTAX_MARKDOWN)
        return false;
    const cJSON *row = ra_source_first(source);
    for (const cJSON *cell = row ? row->child : NULL; cell; cell = cell->next)
        if (starts_with_digit(cell) && ra_kind_is_measured(ra_infer_kind(cell->string)))
            return true;
    return !is_log && is_mostly_table(ra_source_text(source));
}
