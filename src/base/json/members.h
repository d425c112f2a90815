/* Checked reading of objects that people write by hand, where a typo must not pass. */
#pragma once

#include "base/json/json.h"

/* Fails on a key of `object` that is in neither list, and names the keys that there are. */
bool ra_json_check_keys(const cJSON *object, const char *const *keys, const char *const *other_keys,
                        GError **error) RA_MUST_CHECK;

/* Reads a member that must be a whole number from `least` to `most`. If it is absent, *value stays.
 */
bool ra_json_read_count(const cJSON *object, const char *key, guint least, guint most, guint *value,
                        GError **error) RA_MUST_CHECK;

/* The same for text that is not empty, which *value borrows. */
bool ra_json_read_text(const cJSON *object, const char *key, const char **value,
                       GError **error) RA_MUST_CHECK;

/* The same for a time above zero, in seconds or as text such as "90s", "10m" or "1.5h". */
bool ra_json_read_seconds(const cJSON *object, const char *key, double *value,
                          GError **error) RA_MUST_CHECK;

/* The same for true or false. */
bool ra_json_read_switch(const cJSON *object, const char *key, bool *value,
                         GError **error) RA_MUST_CHECK;

/* Appends copies of the words of a member that must be a list of text or numbers, if it is there.
 */
bool ra_json_read_words(const cJSON *object, const char *key, GPtrArray *words,
                        GError **error) RA_MUST_CHECK;
