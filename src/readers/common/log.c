#include "readers/common/log.h"

#include "base/number.h"
#include "readers/common/measure.h"

#include <math.h>

/* Replaces no-break spaces and removes zero-width characters, which web pages and editors
 * insert. */
static char *with_plain_spaces(const char *text)
{
    char *plain = g_strdup(text);
    char *to = plain;
    for (const char *from = text; *from;) {
        gunichar c = (guchar)*from < 0x80 ? 0 : g_utf8_get_char_validated(from, -1);
        GUnicodeType type = c && g_unichar_validate(c) ? g_unichar_type(c) : G_UNICODE_CONTROL;
        if (type == G_UNICODE_SPACE_SEPARATOR)
            *to++ = ' ';
        if (type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_FORMAT)
            from = g_utf8_next_char(from);
        else
            *to++ = *from++;
    }
    *to = '\0';
    return plain;
}

char *ra_log_text(const RaSource *source)
{
    RaSyntax syntax = ra_source_syntax(source);
    bool is_json = syntax == RA_SYNTAX_JSON || syntax == RA_SYNTAX_JSON_LINES;
    return is_json && ra_source_first(source) ? NULL : with_plain_spaces(ra_source_text(source));
}

GMatchInfo *ra_log_match(const char *text, const char *pattern)
{
    /* Match raw bytes. In UTF-8 mode, GRegex would validate the whole text again for every
     * match. */
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_assert(regex);
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

char *ra_log_capture(const GMatchInfo *match, int group)
{
    g_autofree char *bytes = g_match_info_matches(match) ? g_match_info_fetch(match, group) : NULL;
    /* A bounded repetition may have stopped inside a character. */
    return bytes && *g_strstrip(bytes) ? g_utf8_make_valid(bytes, -1) : NULL;
}

double ra_log_capture_number(const GMatchInfo *match, int group)
{
    g_autofree char *text = ra_log_capture(match, group);
    double value = NAN;
    return text && ra_number_parse(text, &value) ? value : NAN;
}

char *ra_log_find(const char *text, const char *pattern)
{
    g_autoptr(GMatchInfo) match = ra_log_match(text, pattern);
    return ra_log_capture(match, 1);
}

char **ra_log_words(const char *line)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t length = 0; *(line += strspn(line, " \t")); line += length) {
        length = strcspn(line, " \t");
        g_autofree char *word = g_strndup(line, length);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

guint ra_log_count(const char *text, const char *pattern)
{
    g_autoptr(GMatchInfo) match = ra_log_match(text, pattern);
    guint count = 0;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

bool ra_log_read_value(const char *text, const RaLogValue *wanted, RaRun *run)
{
    g_autoptr(GMatchInfo) match = ra_log_match(text, wanted->pattern);
    RaQuantity *quantity = g_match_info_matches(match)
                               ? ra_measure_quantity(run, NULL, wanted->path, wanted->info, NULL)
                               : NULL;
    if (!quantity)
        return false;
    ra_quantity_set_value(quantity, ra_log_capture_number(match, 1));
    double stderr_ = ra_log_capture_number(match, 2);
    if (isfinite(stderr_) && stderr_ >= 0)
        quantity->stderr_ = stderr_;
    return true;
}

void ra_log_read_fields(const char *text, const RaLogField *patterns, RaFieldMap *fields)
{
    for (const RaLogField *field = patterns; field->key; field++) {
        g_autofree char *value = ra_log_find(text, field->pattern);
        ra_field_map_set_text(fields, "", field->key, value);
    }
}
