#include "base/text.h"

#include "base/number.h"

#include <string.h>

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

bool ra_text_is_one_of(const char *word, const char *const *words)
{
    /* Comparing the first letters, with the ASCII case bit set, avoids most of the calls. */
    for (; *words; words++)
        if ((**words | ' ') == (*word | ' ') && g_ascii_strcasecmp(*words, word) == 0)
            return true;
    return false;
}

char *ra_text_shorten(const char *text, long max_characters)
{
    const char *end = text;
    for (long i = 0; i < max_characters && *end; i++)
        end = g_utf8_find_next_char(end, NULL);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "..." : "");
}

void ra_text_append_list(GString *out, const GPtrArray *texts)
{
    const guint max_listed = 4;
    guint shown = texts->len <= max_listed ? texts->len : max_listed - 1;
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

enum { MAX_WORD_LENGTH = 40 };

/* The number of insertions, deletions, substitutions and swaps of adjacent letters from a to b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[MAX_WORD_LENGTH + 1][MAX_WORD_LENGTH + 1];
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
    size_t best_distance = 2 + (length > 5); /* allow one typo, or two in a long word */
    const char *nearest = NULL;
    for (const char *const *word = words; *word && length <= MAX_WORD_LENGTH; word++) {
        size_t distance =
            length >= 3 && g_str_has_prefix(*word, typed)
                ? 1
                : edit_distance(typed, length, *word, MIN(strlen(*word), MAX_WORD_LENGTH));
        if (distance < best_distance) {
            best_distance = distance;
            nearest = *word;
        }
    }
    return nearest;
}

size_t ra_text_shared_folders(const char *left, const char *right)
{
    size_t length = 0;
    for (size_t i = 0; left[i] && left[i] == right[i]; i++)
        if (left[i] == '/')
            length = i + 1;
    return length;
}
