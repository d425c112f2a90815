#include "formats/value.h"

#include "base/instant.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

bool ra_parsed_value_is_missing(const cJSON *node)
{
    return cJSON_IsNull(node) ||
           (cJSON_IsString(node) && ra_name_in(node->valuestring, RA_NAMES_MISSING_VALUE));
}

bool ra_parsed_value_boolean(const cJSON *node, bool *truth)
{
    const char *text = cJSON_IsString(node) ? node->valuestring : "";
    *truth = cJSON_IsTrue(node) || g_ascii_strcasecmp(text, "true") == 0;
    return *truth || cJSON_IsFalse(node) || g_ascii_strcasecmp(text, "false") == 0;
}

bool ra_parsed_value_is_timestamp(const char *key, const cJSON *node)
{
    double value = NAN;
    if (!ra_json_number(node, &value))
        return cJSON_IsString(node) && ra_instant_is_date(node->valuestring);
    /* A Unix time may be in seconds or milliseconds. */
    double seconds = value > 1e12 ? value / 1000 : value;
    const double year_2015 = 1.42e9;
    const double year_2040 = 2.21e9;
    return seconds > year_2015 && seconds < year_2040 && ra_name_in(key, RA_NAMES_UNIX_TIME);
}

/* Reads a decimal number at *at, and moves past it and the spaces after it. */
static bool consume_number(const char **at, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(*at, &end);
    if (end == *at || strspn(*at, " +-.0123456789eE") < (size_t)(end - *at))
        return false;
    *at = end + strspn(end, " ");
    return true;
}

/* Whether the text after a number is a unit, judged by the text and by the key of the value. */
static bool is_plausible_unit(const char *key, const char *unit, bool follows_space)
{
    if (strpbrk(unit, "0123456789,.:;-("))
        return false;
    RaKind kind = ra_infer_kind(key);
    return g_str_equal(unit, "%") || (kind && (follows_space || kind != RA_KIND_SIZE)) ||
           (follows_space && ra_infer_kind(unit));
}

static bool read_with_unit_or_spread(const char *key, const char *at, RaParsedValue *parsed)
{
    if (!consume_number(&at, &parsed->value))
        return false;
    const char *sign = at + strspn(at, "% ");
    size_t length = g_str_has_prefix(sign, "±") ? 2 : g_str_has_prefix(sign, "+/-") ? 3 : 0;
    if (length > 0) {
        at = sign + length;
        if (!consume_number(&at, &parsed->spread) ||
            !(isfinite(parsed->spread) && parsed->spread >= 0))
            return false;
    }
    return g_strlcpy(parsed->unit, at, sizeof parsed->unit) < sizeof parsed->unit &&
           (length > 0 || is_plausible_unit(key, parsed->unit, at[-1] == ' '));
}

bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *parsed)
{
    *parsed = (RaParsedValue){.value = NAN, .spread = NAN};
    bool truth = false;
    if (ra_json_number(node, &parsed->value) || ra_parsed_value_is_missing(node))
        return true;
    if (ra_parsed_value_boolean(node, &truth)) {
        parsed->value = truth;
        return true;
    }
    return cJSON_IsString(node) && read_with_unit_or_spread(key, node->valuestring, parsed);
}
