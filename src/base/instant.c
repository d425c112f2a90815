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
    g_autoptr(GDateTime) zoned = g_date_time_new_from_iso8601(text, NULL);
    gint64 at = g_date_time_to_unix(time) * G_TIME_SPAN_SECOND + g_date_time_get_microsecond(time);
    /* Zones run from UTC-12 to UTC+14. */
    instant->earliest = zoned ? at : at - 14 * G_TIME_SPAN_HOUR;
    instant->latest = zoned ? at : at + 12 * G_TIME_SPAN_HOUR;
    return true;
}

#define YEAR "(19|20)\\d\\d"
#define MONTH "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
#define WEEKDAY "((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
#define CLOCK "\\d\\d?[-:.]?\\d\\d[-+:.,\\d apmz]*(utc|gmt|[a-z]{2,3}t)?"

bool ra_instant_is_date(const char *text)
{
    static GRegex *spellings;
    if (!strpbrk(text, "0123456789"))
        return false;
    if (g_once_init_enter(&spellings))
        g_once_init_leave(&spellings,
                          g_regex_new("^ *" WEEKDAY "(" YEAR "[-/.]\\d\\d?[-/.]\\d\\d?"
                                      "|\\d\\d?[-/.]\\d\\d?[-/.]" YEAR "|\\d\\d?/\\d\\d?/\\d\\d"
                                      "|" YEAR "[01]\\d[0-3]\\d(?=[-_T]\\d{4})"
                                      "|\\d\\d?\\.?[ -]" MONTH "[ -](19|20)?\\d\\d"
                                      "|" MONTH " +\\d\\d?,?( " CLOCK ")? " YEAR ")([-_T, ]+" CLOCK
                                      ")? *$",
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    const size_t longest = 64;
    return strlen(text) <= longest && g_regex_match(spellings, text, 0, NULL);
}

char *ra_instant_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}
