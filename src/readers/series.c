#include "readers/series.h"

#include "record/context.h"
#include "record/names/vocabulary.h"

#include <glib.h>
#include <string.h>

/* Whether `word` only numbers a repeat: 07, part of a date such as 03T03, run2, or a letter from a
 * to e. */
static bool is_counter(const char *word)
{
    size_t letters = strcspn(word, "0123456789");
    g_autofree char *prefix = g_strndup(word, letters);
    if (!word[letters])
        return ra_name_in(word, RA_NAMES_FILE_COUNTER) || (letters == 1 && strchr("abcde", *word));
    return (letters == 0 || ra_name_in(prefix, RA_NAMES_FILE_COUNTER)) &&
           !word[letters + strspn(word + letters, "0123456789TZ")];
}

static bool is_setting_name(const char *word)
{
    return ra_name_in(word, RA_NAMES_FILE_SETTING) ||
           (ra_context_is_never_result(word) && ra_context_role(word) != RA_ROLE_INCIDENTAL);
}

char *ra_series_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - name) : strlen(name);
    g_autofree char *stem = g_strndup(name, length);
    g_auto(GStrv) words = g_strsplit_set(stem, "-_./ :()", -1);
    GString *series = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool is_value = word > words && is_setting_name(word[-1]);
        if (**word && !ra_name_in(*word, RA_NAMES_OUTPUT_STREAM) &&
            (is_value || !is_counter(*word)))
            g_string_append_printf(series, series->len > 0 ? "-%s" : "%s", *word);
    }
    return g_string_free(series, FALSE);
}
