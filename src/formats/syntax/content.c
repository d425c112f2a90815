#include "formats/syntax/content.h"

#include "record/names/vocabulary.h"

char *ra_located_place(const RaLocatedValue *located)
{
    return located->line ? g_strdup_printf("line %u", located->line)
                         : g_strdup_printf("[%u]", located->index);
}

bool ra_located_fail(const RaLocatedValue *located, GError **error)
{
    g_autofree char *place = ra_located_place(located);
    return ra_fail_at(error, "%s", place);
}

static void clear_located(void *located)
{
    cJSON_Delete(((RaLocatedValue *)located)->value);
}

RaContent ra_content_new(void)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    g_array_set_clear_func(values, clear_located);
    return (RaContent){.values = values, .names = g_string_chunk_new(1 << 10)};
}

void ra_content_clear(RaContent *content)
{
    g_array_unref(content->values);
    g_string_chunk_free(content->names);
    g_clear_pointer(&content->columns, g_hash_table_unref);
    g_free(content->crash);
}

void ra_content_add(RaContent *content, cJSON *value, guint line)
{
    RaLocatedValue located = {.value = value, .line = line};
    g_array_append_val(content->values, located);
}

void ra_content_skip_line(RaContent *content, RaLine line)
{
    if (content->crash || !ra_line_reports_crash(line))
        return;
    g_autofree char *text = g_strndup(line.start, line.length);
    content->crash = ra_text_shorten(text, 200);
}

bool ra_content_names_answers(const char *key)
{
    return ra_name_in(key, RA_NAMES_GENERATED_TEXT) ||
           ra_name_in(key, RA_NAMES_MAYBE_GENERATED_TEXT);
}
