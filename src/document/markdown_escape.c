#include "document/markdown_escape.h"

#include "base/text.h"

#include <string.h>

/* Whether the character at `at` would start a list, heading or rule at the start of a line. */
static bool starts_block(const char *text, const char *at)
{
    if (at == text)
        return strchr("-+=", *at) && !g_ascii_isdigit(at[1]);
    return (at[1] == ' ' || at[1] == '\0') && strchr(".)", *at) &&
           at == text + strspn(text, "0123456789");
}

static bool needs_backslash(const char *text, const char *at)
{
    char before = *(at > text ? at - 1 : " ");
    switch (*at) {
    case '_':
        return !g_ascii_isalnum(before) || !g_ascii_isalnum(at[1]);
    case '[': /* brackets form a link only with what follows them */
        return before == ' ' || at[1] == '^';
    case '(':
        return before == ']';
    case ':':
        return before == ']' || (at[1] == '/' && at[2] == '/');
    case '.':
        return at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*<>|&~$#", *at) != NULL;
    }
}

/* Whether GitHub would link this @ as a mention or an email address. It looks for those after it
 * has removed backslash escapes. The @ in pass@1 is neither. */
static bool would_link(const char *text, const char *at)
{
    size_t word =
        strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    bool has_domain = at[1 + word] == '.' && g_ascii_isalnum(at[2 + word]);
    return at[1] != '@' && (has_domain || at == text || !g_ascii_isalnum(at[-1]));
}

static bool is_printable_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

void ra_markdown_escape(GString *out, const char *text)
{
    g_autofree char *visible = is_printable_ascii(text) ? NULL : ra_text_visible(text);
    const char *start = visible ? visible : text;
    const char *copied = start;
    const char *at = start;
    for (; *at; at++) {
        if (!g_ascii_ispunct(*at))
            continue;
        bool is_link = *at == '@' && would_link(start, at);
        if (!is_link && !needs_backslash(start, at) && !starts_block(start, at))
            continue;
        g_string_append(g_string_append_len(out, copied, at - copied), is_link ? "`@`" : "\\");
        copied = at + is_link;
    }
    g_string_append_len(out, copied, at - copied);
}
