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

bool ra_parsed_value_truth(const cJSON *node, bool *truth)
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
    double seconds = value > 1e12 ? value / 1000 : value;
    const double year_2015 = 1.42e9;
    const double year_2040 = 2.21e9;
    return seconds > year_2015 && seconds < year_2040 && ra_name_in(key, RA_NAMES_UNIX_TIME);
}

/* Reads a decimal number at *at, and moves past it and the spaces after it. */
static bool take_number(const char **at, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(*at, &end);
    if (end == *at || strspn(*at, " +-.0123456789eE") < (size_t)(end - *at))
        return false;
    *at = end + strspn(end, " ");
    return true;
}

static bool is_unit_of(const char *key, const char *unit, bool is_spaced)
{
    if (strpbrk(unit, "0123456789,.:;-("))
        return false;
    RaKind kind = ra_infer_kind(key);
    return g_str_equal(unit, "%") || (kind && (is_spaced || kind != RA_KIND_SIZE)) ||
           (is_spaced && ra_infer_kind(unit));
}

static bool read_annotated(const char *key, const char *at, RaParsedValue *figure)
{
    if (!take_number(&at, &figure->value))
        return false;
    const char *sign = at + strspn(at, "% ");
    size_t length = g_str_has_prefix(sign, "±") ? 2 : g_str_has_prefix(sign, "+/-") ? 3 : 0;
    if (length > 0) {
        at = sign + length;
        if (!take_number(&at, &figure->spread) ||
            !(isfinite(figure->spread) && figure->spread >= 0))
            return false;
    }
    return g_strlcpy(figure->unit, at, sizeof figure->unit) < sizeof figure->unit &&
           (length > 0 || is_unit_of(key, figure->unit, at[-1] == ' '));
}

bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *figure)
{
    *figure = (RaParsedValue){.value = NAN, .spread = NAN};
    bool truth = false;
    if (ra_json_number(node, &figure->value) || ra_parsed_value_is_missing(node))
        return true;
    if (ra_parsed_value_truth(node, &truth)) {
        figure->value = truth;
        return true;
    }
    return cJSON_IsString(node) && read_annotated(key, node->valuestring, figure);
}
