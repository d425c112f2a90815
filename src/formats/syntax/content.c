#include "formats/syntax/content.h"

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
    RaPlaced placed = {value, line};
    g_array_append_val(content->values, placed);
}

void ra_content_pass_over(RaContent *content, RaLine line)
{
    if (!content->crash && ra_line_tells_of_crash(line))
        content->crash = g_strndup(line.start, line.length);
}
