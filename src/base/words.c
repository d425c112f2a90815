#include "base/words.h"

#include <stdbool.h>

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || (guchar)c >= 0x80;
}

/* peakRss has two words, but KiB has one. */
static bool starts_camel_word(const char *at)
{
    return g_ascii_islower(at[-1]) && g_ascii_isupper(at[0]) && g_ascii_islower(at[1]);
}

char **ra_split_words(const char *key)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *at = key; *at;) {
        const char *start = at++;
        if (*start == '/')
            g_ptr_array_add(words, g_strdup("per"));
        if (!is_word_character(*start))
            continue;
        while (is_word_character(*at) && !starts_camel_word(at))
            at++;
        g_ptr_array_add(words, g_ascii_strdown(start, at - start));
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}
