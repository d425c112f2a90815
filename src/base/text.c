#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool read_all(FILE *file, GString *bytes, GError **error)
{
    struct stat status;
    bool too_large = fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > RA_MAX_TEXT_BYTES;
    char block[1 << 16];
    size_t count = 0;
    while (!too_large && (count = fread(block, 1, sizeof block, file)) > 0) {
        too_large = bytes->len + count > RA_MAX_TEXT_BYTES;
        g_string_append_len(bytes, block, (gssize)count);
    }
    if (too_large)
        return ra_fail(error, "larger than the limit of %zu MiB", RA_MAX_TEXT_BYTES >> 20);
    return !ferror(file) || ra_fail(error, "cannot read: %s", g_strerror(errno));
}

static char *decode(const GString *bytes, const char *encoding, GError **error)
{
    gsize used = 0;
    gsize length = 0;
    g_autoptr(GError) cause = NULL;
    g_autofree char *text =
        g_convert(bytes->str, (gssize)bytes->len, "UTF-8", encoding, &used, &length, &cause);
    if (g_error_matches(cause, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION)) {
        ra_fail(error, "--encoding %s is not an encoding that this system knows", encoding);
        return NULL;
    }
    if (!text || used < bytes->len || !g_utf8_validate_len(text, length, NULL)) {
        ra_fail(error,
                "byte %zu: not %s text. Name its encoding with --encoding; Windows PowerShell's "
                "> writes UTF-16",
                (text && used == bytes->len ? strlen(text) : used) + 1, encoding);
        return NULL;
    }
    const char mark[] = "\xEF\xBB\xBF";
    return g_str_has_prefix(text, mark) ? g_strdup(text + strlen(mark)) : g_steal_pointer(&text);
}

char *ra_text_read(const char *path, const char *encoding, GError **error)
{
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!file) {
        ra_fail(error, "cannot open: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    bool ok = read_all(file, bytes, error);
    if (file != stdin)
        (void)fclose(file);
    return ok ? decode(bytes, encoding ? encoding : "UTF-8", error) : NULL;
}

const char *ra_text_file_label(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

static bool is_invisible(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

void ra_text_append_visible(GString *out, const char *text)
{
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character < 0x80 || !g_unichar_validate(character)) {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
            continue;
        }
        if (is_invisible(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
        text = g_utf8_next_char(text);
    }
}

char *ra_text_visible(const char *text)
{
    GString *out = g_string_new(NULL);
    ra_text_append_visible(out, text);
    return g_string_free(out, FALSE);
}

int ra_text_find(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_str_equal(words[i], word))
            return i;
    return -1;
}

char *ra_text_choices(const char *const *words)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; words[i]; i++) {
        if (out->len > 0)
            g_string_append(out, words[i + 1] ? ", " : " or ");
        g_string_append(out, words[i]);
    }
    return g_string_free(out, FALSE);
}

int ra_text_compare(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
