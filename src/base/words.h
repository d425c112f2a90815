/* Splits a name in snake_case, camelCase or any other style into words. */
#pragma once

#include <glib.h>

/* The words of a key in lower case: "peakRss (KiB)" gives peak, rss, kib; "tok/s" gives tok, per,
 * s. The caller frees them with g_strfreev(). */
char **ra_split_words(const char *key);
