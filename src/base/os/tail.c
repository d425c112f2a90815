#include "base/os/tail.h"

#include "base/text.h"

#include <stdio.h>

enum { TAIL_BYTES = 4096, MAX_LINE_CHARACTERS = 300 };

char *ra_tail_read(const char *path)
{
    char bytes[TAIL_BYTES];
    size_t count = 0;
    FILE *file = fopen(path, "rb");
    if (file) {
        (void)fseek(file, -(long)sizeof bytes,
                    SEEK_END); /* a shorter file is read from its start */
        count = fread(bytes, 1, sizeof bytes, file);
        (void)fclose(file);
    }
    return count > 0 ? g_utf8_make_valid(bytes, (gssize)count) : g_strdup("");
}

char *ra_tail_last_line(const char *path)
{
    g_autofree char *tail = ra_tail_read(path);
    g_auto(GStrv) lines = g_strsplit_set(tail, "\r\n", -1);
    for (guint i = g_strv_length(lines); i-- > 0;)
        if (*g_strstrip(lines[i]))
            return g_str_has_prefix(lines[i], "$ ")
                       ? NULL
                       : ra_text_shorten(lines[i], MAX_LINE_CHARACTERS);
    return NULL;
}

bool ra_tail_append_to_error(const char *path, GError **error)
{
    g_autofree char *line = ra_tail_last_line(path);
    if (!line)
        return false;
    g_autoptr(GError) cause = g_steal_pointer(error);
    return ra_fail(error, "%s. It printed: %s", cause->message, line);
}
