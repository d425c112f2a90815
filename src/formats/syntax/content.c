#include "formats/syntax/content.h"

char *ra_placed_where(const RaPlaced *placed)
{
    return placed->line ? g_strdup_printf("line %u", placed->line)
                        : g_strdup_printf("[%u]", placed->index);
}

bool ra_placed_fail(const RaPlaced *placed, GError **error)
{
    g_autofree char *place = ra_placed_where(placed);
    return ra_fail_at(error, "%s", place);
}

static void clear_placed(void *placed)
{
    cJSON_Delete(((RaPlaced *)placed)->value);
}

RaContent ra_content_new(void)
{
    GArray *values = g_array_new(FALSE, FALSE, sizeof(RaPlaced));
    g_array_set_clear_func(values, clear_placed);
    return (RaContent){.values = values, .names = g_string_chunk_new(1 << 10)};
}

void ra_content_clear(RaContent *content)
{
    g_array_unref(content->values);
    g_string_chunk_free(content->names);
    g_free(content->crash);
}

void ra_content_add(RaContent *content, cJSON *value, guint line)
{
    RaPlaced placed = {.value = value, .line = line};
    g_array_append_val(content->values, placed);
}

void ra_content_pass_over(RaContent *content, RaLine line)
{
    if (content->crash || !ra_line_tells_of_crash(line))
        return;
    g_autofree char *whole = g_strndup(line.start, line.length);
    content->crash = ra_text_shorten(whole, 200);
}
