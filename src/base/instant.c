#include "base/instant.h"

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

char *ra_instant_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
}
