#include "formats/syntax/json_values.h"

#include "base/json/deferred.h"
#include "formats/syntax/delimited.h"

#include <string.h>

struct RaJsonValues {
    RaContent *content;
    guint lines_fed;
    GString *pending; /* the lines of a value that has not closed yet */
    guint first_line;
    int depth;
    const char *const *deferred_keys; /* or NULL */
    char *first_key;                  /* the first value's first key, in quotes */
    GString *skipped;                 /* the lines that are not JSON, up to a size limit */
};

/* Log lines can start with a bracket too, such as [INFO], [1]9.86, and {% in chat templates. */
static bool starts_value(RaLine line)
{
    line = ra_line_trim(line);
    if (line.length == 0)
        return false;
    RaLine rest = ra_line_trim((RaLine){line.start + 1, line.length - 1, line.number});
    if (*line.start == '{')
        return rest.length == 0 || !strchr("{%#", *rest.start);
    return *line.start == '[' &&
           (rest.length == 0 || *rest.start == '{' || (rest.length == 1 && *rest.start == ']'));
}

bool ra_json_values_detect(const char *text)
{
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line))
        if (starts_value(line))
            return true;
    return false;
}

RaJsonValues *ra_json_values_new(RaContent *content)
{
    RaJsonValues *values = g_new(RaJsonValues, 1);
    *values = (RaJsonValues){
        .content = content, .pending = g_string_new(NULL), .skipped = g_string_new(NULL)};
    return values;
}

void ra_json_values_free(RaJsonValues *values)
{
    g_string_free(values->pending, TRUE);
    g_string_free(values->skipped, TRUE);
    g_free(values->first_key);
    g_free(values);
}

void ra_json_values_defer(RaJsonValues *values, const char *const *keys)
{
    values->deferred_keys = keys;
}

/* The bracket depth after `line`. It is also 0 if the value is invalid whatever follows, so that
 * the error is reported at once. */
static int depth_after(RaLine line, int depth)
{
    bool in_string = false;
    const char *end = line.start + line.length;
    for (const char *at = line.start;
         at < end && (at += strcspn(at, in_string ? "\"\\\n" : "\"[]{}\n")) < end; at++) {
        if (*at == '"')
            in_string = !in_string;
        else if (*at == '\\')
            at += at + 1 < end;
        else
            depth += *at == '[' || *at == '{' ? 1 : -1;
        if (depth <= 0 || depth > RA_MAX_JSON_DEPTH)
            return 0;
    }
    return in_string ? 0 : depth;
}

/* Whether a line is a record whose start is missing or follows a log message. Skipping such a line
 * would silently lose results. */
static bool is_damaged_record(const RaJsonValues *values, RaLine line)
{
    line = ra_line_trim(line);
    bool closes = ra_line_ends(line, '}');
    return ra_line_starts(line, "}") || ra_line_starts(line, "]") ||
           (ra_line_starts(line, "\"") && ra_line_contains(line, "\":")) ||
           (closes && !ra_line_contains(line, "{")) ||
           (closes && values->first_key && ra_line_contains(line, values->first_key));
}

static bool close_value(RaJsonValues *values, GError **error)
{
    cJSON *value = ra_json_parse(values->pending->str, values->first_line, error);
    g_string_truncate(values->pending, 0);
    if (!value)
        return false;
    if (!values->first_key && cJSON_IsObject(value) && value->child)
        values->first_key = g_strdup_printf("\"%.100s\":", value->child->string);
    ra_content_add(values->content, value, values->first_line);
    return true;
}

static void skip_line(RaJsonValues *values, RaLine line)
{
    const size_t max_skipped_bytes = 1 << 20;
    ra_content_skip_line(values->content, line);
    if (values->skipped->len + line.length < max_skipped_bytes)
        g_string_append_len(g_string_append_c(values->skipped, '\n'), line.start,
                            (gssize)line.length);
}

static bool feed_line(RaJsonValues *values, RaLine line, GError **error)
{
    cJSON *record = values->deferred_keys && values->depth == 0
                        ? ra_json_parse_deferring(line.start, line.length, values->deferred_keys)
                        : NULL;
    if (record) {
        ra_content_add(values->content, record, values->lines_fed);
        return true;
    }
    if (values->depth > 0) {
        g_string_append_c(values->pending, '\n');
    } else if (starts_value(line)) {
        values->first_line = values->lines_fed;
    } else {
        skip_line(values, line);
        return !is_damaged_record(values, line) ||
               ra_fail(error, "line %u: not valid JSON: this is only a part of a record",
                       values->lines_fed);
    }
    g_string_append_len(values->pending, line.start, (gssize)line.length);
    if (!ra_text_check_size(values->pending->len, error))
        return ra_fail_at(error, "the record that starts in line %u", values->first_line);
    values->depth = depth_after(line, values->depth);
    return values->depth > 0 || close_value(values, error);
}

bool ra_json_values_feed(RaJsonValues *values, const char *text, GError **error)
{
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        values->lines_fed++;
        if (!feed_line(values, line, error))
            return false;
    }
    return true;
}

bool ra_json_values_finish(RaJsonValues *values, GError **error)
{
    if (values->depth > 0 && !close_value(values, error))
        return false;
    return !ra_delimited_detect(values->skipped->str) ||
           ra_fail(error, "contains both JSON and a CSV table. Save each in its own file");
}
