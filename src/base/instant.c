#include "base/instant.h"

#include <string.h>

bool ra_instant_parse(const char *text, RaInstant *instant)
{
    if (!text)
        return false;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (!time)
        return false;
    /* Without a default zone, parsing succeeds only if the text has its own zone. */
    g_autoptr(GDateTime) zoned = g_date_time_new_from_iso8601(text, NULL);
    gint64 microseconds =
        g_date_time_to_unix(time) * G_TIME_SPAN_SECOND + g_date_time_get_microsecond(time);
    /* Time zones range from UTC-12 to UTC+14. */
    instant->earliest = zoned ? microseconds : microseconds - 14 * G_TIME_SPAN_HOUR;
    instant->latest = zoned ? microseconds : microseconds + 12 * G_TIME_SPAN_HOUR;
    return true;
}

/* GLib needs a time with seconds, and nothing between that and its zone. The caller frees it. */
static char *complete_iso_8601(const char *text)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("^(\\d{4})[-/]?(\\d\\d)[-/]?(\\d\\d)"
                                      "(?:[T ](\\d\\d:\\d\\d)(:[\\d.]+)? ?(?:UTC|(.*)))?$",
                                      G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return g_strdup(text);
    g_autofree char *time = g_match_info_fetch(match, 4);
    g_autofree char *seconds = g_match_info_fetch(match, 5);
    const char *form = !time || !*time         ? "\\1-\\2-\\3T00:00:00"
                       : !seconds || !*seconds ? "\\1-\\2-\\3T\\4:00\\6"
                                               : "\\1-\\2-\\3T\\4\\5\\6";
    return g_match_info_expand_references(match, form, NULL);
}

bool ra_date_parse(const char *text, gint64 *seconds)
{
    if (!text)
        return false;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *complete = complete_iso_8601(text);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(complete, utc);
    g_autoptr(GDateTime) in_utc = time ? g_date_time_to_utc(time) : NULL;
    if (in_utc)
        *seconds = g_date_time_to_unix(in_utc);
    return in_utc != NULL;
}

RaDateText ra_date_text(gint64 seconds)
{
    RaDateText date = {""};
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
    g_strlcpy(date.text, text ? text : "", sizeof date.text);
    return date;
}

RaDateText ra_day_text(gint64 seconds)
{
    RaDateText date = ra_date_text(seconds);
    date.text[strcspn(date.text, "T")] = '\0';
    return date;
}

#define YEAR "(19|20)\\d\\d"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
#define WEEKDAY "((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
#define TIME_OF_DAY "\\d\\d?[-:.]?\\d\\d[-+:.,\\d apmz]*(utc|gmt|[a-z]{2,3}t)?"
#define DATE                                                                                       \
    YEAR "[-/.]\\d\\d?[-/.]\\d\\d?"                       /* 2026-05-03 */                         \
         "|\\d\\d?[-/.]\\d\\d?[-/.]" YEAR                 /* 03.05.2026 */                         \
         "|\\d\\d?/\\d\\d?/\\d\\d"                        /* 5/3/26 */                             \
         "|" YEAR "[01]\\d[0-3]\\d(?=[-_T]\\d{4})"        /* 20260503, if a time follows */        \
         "|\\d\\d?\\.?[ -]" MONTH "[ -](19|20)?\\d\\d"    /* 3 May 2026 */                         \
         "|" MONTH " +\\d\\d?,?( " TIME_OF_DAY ")? " YEAR /* May 3, 2026 */

bool ra_instant_is_date(const char *text)
{
    static GRegex *date_pattern;
    if (!strpbrk(text, "0123456789"))
        return false;
    if (g_once_init_enter(&date_pattern))
        g_once_init_leave(&date_pattern,
                          g_regex_new("^ *" WEEKDAY "(" DATE ")([-_T, ]+" TIME_OF_DAY ")? *$",
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    const size_t max_length = 64;
    return strlen(text) <= max_length && g_regex_match(date_pattern, text, 0, NULL);
}

char *ra_instant_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}
