#include "formats/syntax/lines.h"

#include <string.h>

/* The length of the ECMA-48 control sequence at `at`, or 0. */
static size_t control_sequence_length(const char *at)
{
    if (at[0] != '\x1b' || at[1] != '[')
        return 0;
    size_t length = 2 + strspn(at + 2, "0123456789;:?");
    return g_ascii_isalpha(at[length]) ? length + 1 : 0;
}

/* How many bytes at `at` to remove: a CR before a line end, a colour code or a byte-order mark.
 * Concatenated files can have a byte-order mark at the start of any line. */
static size_t ignored_length(const char *at, bool starts_line)
{
    if (*at == '\r')
        return at[1] == '\n' || at[1] == '\r';
    if (starts_line && strncmp(at, RA_BYTE_ORDER_MARK, strlen(RA_BYTE_ORDER_MARK)) == 0)
        return strlen(RA_BYTE_ORDER_MARK);
    return control_sequence_length(at);
}

bool ra_lines_append(RaTextFile *file, GString *out, GError **error)
{
    size_t start = out->len;
    if (!ra_text_append_lines(file, out, error))
        return false;
    char *to = out->str + start;
    /* Most text has none of these, and three such searches are quicker than one for any of them. */
    if (!strchr(to, '\r') && !strchr(to, '\x1b') && !strchr(to, RA_BYTE_ORDER_MARK[0]))
        return true;
    for (const char *from = to; *from;) {
        size_t length = ignored_length(from, to == out->str || to[-1] == '\n');
        if (length == 0) {
            length = 1 + strcspn(from + 1, "\r\x1b\xEF");
            memmove(to, from, length);
            if (*to == '\r')
                *to = '\n';
            to += length;
        }
        from += length;
    }
    g_string_truncate(out, (gsize)(to - out->str));
    return true;
}

GString *ra_lines_read(RaInputFile file, const char *encoding, GError **error)
{
    g_autoptr(RaTextFile) opened = ra_input_open_text(file, encoding, error);
    g_autoptr(GString) text = g_string_new(NULL);
    bool ok = opened != NULL;
    while (ok && !ra_text_ended(opened))
        ok = ra_lines_append(opened, text, error);
    return ok ? g_steal_pointer(&text) : NULL;
}

static RaLine line_at(const char *start, guint number)
{
    const char *end = strchr(start, '\n');
    return (RaLine){*start ? start : NULL, end ? (size_t)(end - start) : strlen(start), number};
}

RaLine ra_line_first(const char *text)
{
    return line_at(text, 1);
}

RaLine ra_line_next(RaLine line)
{
    return line_at(line.start + line.length + !ra_line_lacks_newline(line), line.number + 1);
}

RaLine ra_line_trim(RaLine line)
{
    for (; line.length > 0 && g_ascii_isspace(*line.start); line.length--)
        line.start++;
    while (line.length > 0 && g_ascii_isspace(line.start[line.length - 1]))
        line.length--;
    return line;
}

bool ra_line_lacks_newline(RaLine line)
{
    return line.start[line.length] == '\0';
}

bool ra_line_starts(RaLine line, const char *prefix)
{
    return line.length >= strlen(prefix) && memcmp(line.start, prefix, strlen(prefix)) == 0;
}

bool ra_line_ends(RaLine line, char last)
{
    return line.length > 0 && line.start[line.length - 1] == last;
}

bool ra_line_contains(RaLine line, const char *part)
{
    return line.length > 0 && g_strstr_len(line.start, (gssize)line.length, part) != NULL;
}

bool ra_line_reports_crash(RaLine line)
{
    static const char *const crash_messages[] = {
        "Traceback (most recent call last)",
        "Segmentation fault",
        "(core dumped)",
        "terminate called",
        "error: failed to",
        "llama_decode() failed",
        "GGML_ASSERT(",
        "CUDA error",
        "CUDA out of memory",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(crash_messages); i++)
        if (ra_line_contains(line, crash_messages[i]))
            return true;
    return ra_line_starts(line, "Killed") || ra_line_starts(line, "Aborted");
}
