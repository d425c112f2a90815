#include "base/text.h"

#include "base/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BLOCK_BYTES (1 << 16)

struct RaTextFile {
    FILE *stream;
    char *encoding;
    GIConv converter;
    size_t position;    /* of `undecoded` in the file */
    GString *undecoded; /* the start of a character that the last block cut in two */
    GString *unended;   /* decoded text that no line end has followed yet */
    bool ended;
};

RaTextFile *ra_text_open(const char *path, const char *encoding, GError **error)
{
    encoding = encoding ? encoding : "UTF-8";
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if (converter == (GIConv)-1) {
        ra_fail(error, "--encoding %s is not an encoding that this system knows", encoding);
        return NULL;
    }
    FILE *stream = g_str_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!stream) {
        ra_fail(error, "cannot open: %s", g_strerror(errno));
        g_iconv_close(converter);
        return NULL;
    }
    RaTextFile *file = g_new(RaTextFile, 1);
    *file = (RaTextFile){.stream = stream,
                         .encoding = g_strdup(encoding),
                         .converter = converter,
                         .undecoded = g_string_new(NULL),
                         .unended = g_string_new(NULL)};
    return file;
}

void ra_text_close(RaTextFile *file)
{
    if (file->stream != stdin)
        (void)fclose(file->stream);
    g_iconv_close(file->converter);
    g_string_free(file->undecoded, TRUE);
    g_string_free(file->unended, TRUE);
    g_free(file->encoding);
    g_free(file);
}

bool ra_text_ended(const RaTextFile *file)
{
    return file->ended;
}

static bool decode(RaTextFile *file, GString *out, GError **error)
{
    const size_t most_per_byte = 12; /* TSCII has bytes that stand for four characters */
    size_t start = out->len;
    char *from = file->undecoded->str;
    gsize left = file->undecoded->len;
    gsize room = most_per_byte * left;
    char *to = g_string_set_size(out, start + room)->str + start;
    bool decoded = g_iconv(file->converter, &from, &left, &to, &room) != (gsize)-1 ||
                   (errno == EINVAL && !file->ended);
    g_string_truncate(out, (gsize)(to - out->str));

    /* This also refuses NUL, of which UTF-16 is full. */
    const char *end = NULL;
    bool is_text = g_utf8_validate_len(out->str + start, out->len - start, &end);
    size_t used = is_text ? file->undecoded->len - left : (size_t)(end - out->str) - start;
    file->position += used;
    if (!decoded || !is_text)
        return ra_fail(error,
                       "byte %zu: not %s text. Name its encoding with --encoding; Windows "
                       "PowerShell's > writes UTF-16",
                       file->position + 1, file->encoding);
    g_string_erase(file->undecoded, 0, (gssize)used);
    return true;
}

static bool append_block(RaTextFile *file, GString *out, GError **error)
{
    char block[BLOCK_BYTES];
    size_t count = fread(block, 1, sizeof block, file->stream);
    if (ferror(file->stream))
        return ra_fail(error, "cannot read: %s", g_strerror(errno));
    file->ended = count < sizeof block;
    g_string_append_len(file->undecoded, block, (gssize)count);
    return decode(file, out, error) && ra_text_check_size(out->len, error);
}

bool ra_text_append_lines(RaTextFile *file, GString *out, GError **error)
{
    g_string_append_len(out, file->unended->str, (gssize)file->unended->len);
    g_string_truncate(file->unended, 0);
    while (!file->ended) {
        size_t start = out->len;
        if (!append_block(file, out, error))
            return false;
        const char *last = strrchr(out->str + start, '\n');
        if (last && !file->ended) {
            g_string_assign(file->unended, last + 1);
            g_string_truncate(out, out->len - file->unended->len);
            break;
        }
    }
    return true;
}

bool ra_text_check_size(size_t bytes, GError **error)
{
    return bytes <= RA_MAX_TEXT_BYTES ||
           ra_fail(error, "larger than the limit of %zu MiB", RA_MAX_TEXT_BYTES >> 20);
}

size_t ra_text_known_size(const RaTextFile *file)
{
    struct stat status;
    bool is_known = fstat(fileno(file->stream), &status) == 0 && S_ISREG(status.st_mode);
    return is_known ? (size_t)status.st_size : 0;
}

char *ra_text_read(const char *path, const char *encoding, GError **error)
{
    g_autoptr(RaTextFile) file = ra_text_open(path, encoding, error);
    if (!file || !ra_text_check_size(ra_text_known_size(file), error))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    while (!file->ended)
        if (!append_block(file, text, error))
            return NULL;
    bool is_marked = g_str_has_prefix(text->str, RA_BYTE_ORDER_MARK);
    return g_strdup(text->str + (is_marked ? strlen(RA_BYTE_ORDER_MARK) : 0));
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

bool ra_text_is_any(const char *word, const char *const *words)
{
    for (; *words; words++)
        if ((**words | ' ') == (*word | ' ') && g_ascii_strcasecmp(*words, word) == 0)
            return true;
    return false;
}

char *ra_text_shorten(const char *text, long most)
{
    const char *end = text;
    for (long i = 0; i < most && *end; i++)
        end = g_utf8_find_next_char(end, NULL);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "..." : "");
}

void ra_text_append_list(GString *out, const GPtrArray *texts)
{
    const guint longest_list = 4;
    guint shown = texts->len <= longest_list ? texts->len : longest_list - 1;
    for (guint i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(out, i + 1 == texts->len ? " and " : ", ");
        g_string_append(out, texts->pdata[i]);
    }
    if (shown < texts->len)
        g_string_append_printf(out, " and %s more", ra_number_count(texts->len - shown).text);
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

enum { LONGEST_TYPED = 40 };

/* How many letters must be added, dropped, changed or swapped with the next. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_TYPED + 1][LONGEST_TYPED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *ra_text_nearest(const char *const *words, const char *typed)
{
    size_t length = strlen(typed);
    size_t fewest = 2 + (length > 5);
    const char *nearest = NULL;
    for (const char *const *word = words; *word && length <= LONGEST_TYPED; word++) {
        size_t edits = length >= 3 && g_str_has_prefix(*word, typed)
                           ? 1
                           : edits_between(typed, length, *word, MIN(strlen(*word), LONGEST_TYPED));
        if (edits < fewest) {
            fewest = edits;
            nearest = *word;
        }
    }
    return nearest;
}
