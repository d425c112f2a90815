#include "formats/value.h"

#include "base/instant.h"
#include "base/number.h"
#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"
#include "record/status.h"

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

bool ra_parsed_value_yes_or_no(const cJSON *node, bool *truth)
{
    const char *text = cJSON_IsString(node) ? node->valuestring : "";
    *truth = g_ascii_strcasecmp(text, "yes") == 0;
    return *truth || g_ascii_strcasecmp(text, "no") == 0;
}

bool ra_parsed_value_outcome(const char *key, const cJSON *node, bool *passed)
{
    if (!cJSON_IsString(node) || ra_name_in(key, RA_NAMES_STATUS_KEY))
        return false;
    const char *text = node->valuestring;
    *passed = ra_name_in(text, RA_NAMES_PASS_WORD);
    if (*passed || ra_name_in(text, RA_NAMES_FAIL_WORD))
        return true;
    /* In place of a number, "failed" is a measurement that failed. */
    bool is_outcome_key = ra_name_in(key, RA_NAMES_OUTCOME_KEY);
    if (g_ascii_strcasecmp(text, "failed") == 0)
        return is_outcome_key || ra_status_is_key(key);
    return is_outcome_key && ra_parsed_value_yes_or_no(node, passed);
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

/* The key of a value, and whether the value could be a label instead. */
typedef struct {
    const char *key;
    bool may_be_label;
} Place;

/* Whether the text after a number is a unit, judged by the text and by the key of the value. */
static bool is_plausible_unit(Place place, const char *unit, bool follows_space)
{
    if (strpbrk(unit, "0123456789,.:;-("))
        return false;
    RaKind kind = ra_infer_kind(place.key);
    return g_str_equal(unit, "%") || (kind && (follows_space || kind != RA_KIND_SIZE)) ||
           (follows_space && ra_infer_kind(unit)) ||
           (!place.may_be_label &&
            (ra_name_in(unit, RA_NAMES_KNOWN_UNIT) || ra_infer_kind(unit) == RA_KIND_THROUGHPUT));
}

static size_t plus_minus_length(const char *at)
{
    static const char *const signs[] = {"±", "+/-", "+-"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_str_has_prefix(at, signs[i]))
            return strlen(signs[i]);
    return 0;
}

/* Reads "12.5 ms", "12.5 ± 0.3 ms" or "12.5 ms ± 0.3 ms". */
static bool read_with_unit_or_spread(Place place, const char *at, RaParsedValue *parsed)
{
    if (!consume_number(&at, &parsed->value))
        return false;
    const char *first_unit = at;
    size_t unit_length = strcspn(at, " +\xc2");
    const char *sign = at + unit_length + strspn(at + unit_length, " ");
    size_t length = plus_minus_length(sign);
    if (length > 0) {
        at = sign + length;
        if (!consume_number(&at, &parsed->spread) ||
            !(isfinite(parsed->spread) && parsed->spread >= 0))
            return false;
    }
    if (length > 0 && unit_length > 0 && *first_unit != '%') {
        if (strlen(at) != unit_length || strncmp(at, first_unit, unit_length) != 0)
            parsed->spread = NAN; /* it is in another unit */
        g_strlcpy(parsed->unit, first_unit, MIN(unit_length + 1, sizeof parsed->unit));
        return is_plausible_unit(place, parsed->unit, true);
    }
    return g_strlcpy(parsed->unit, at, sizeof parsed->unit) < sizeof parsed->unit &&
           (length > 0 || is_plausible_unit(place, parsed->unit, at[-1] == ' '));
}

/* Reads "45/50", "45 of 50" or "45 out of 50" as 0.9. */
static bool read_fraction(const char *at, RaParsedValue *parsed)
{
    double passed = NAN;
    double total = NAN;
    if (!consume_number(&at, &passed))
        return false;
    at += g_str_has_prefix(at, "out ") ? strlen("out ") : 0;
    size_t length = *at == '/' ? 1 : g_str_has_prefix(at, "of ") ? strlen("of ") : 0;
    at += length;
    if (length == 0 || !consume_number(&at, &total) || strpbrk(at, "0123456789/") ||
        !(passed >= 0 && passed <= total && total > 0 && isfinite(total)))
        return false;
    parsed->value = passed / total;
    if (passed == floor(passed) && total == floor(total)) {
        parsed->passed = passed;
        parsed->total = total;
    }
    return true;
}

/* Reads "1h 2m 3s" or "1:02:03" as seconds. "1:30" could be minutes or hours, and is not read. */
static bool read_duration(const char *at, RaParsedValue *parsed)
{
    static const char units[] = "hms";
    bool is_clock = strchr(at, ':') != NULL;
    double seconds = 0;
    guint parts = 0;
    for (guint i = 0; i < strlen(units); i++) {
        const char *next = at;
        double amount = 0;
        seconds *= 60;
        if (!consume_number(&next, &amount) || *next != (is_clock ? "::"[i] : units[i]))
            continue;
        seconds += amount;
        parts++;
        at = next + (*next != '\0');
    }
    parsed->value = seconds;
    g_strlcpy(parsed->unit, "s", sizeof parsed->unit);
    return !*at && parts >= (is_clock ? 3 : 2);
}

static bool read_text(Place place, const char *text, RaParsedValue *parsed)
{
    const RaParsedValue blank = *parsed;
    if (!g_ascii_isdigit(text[strspn(text, " +-.")]))
        return false;
    if (strpbrk(text, "/f") && (!place.may_be_label || ra_infer_kind(place.key)) &&
        read_fraction(text, parsed))
        return true;
    if (read_with_unit_or_spread(place, text, parsed))
        return true;
    *parsed = blank;
    RaKind kind = ra_infer_kind(place.key);
    return (kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME) &&
           !(g_str_equal(place.key, "time") && strchr(text, ':')) && read_duration(text, parsed);
}

/* Reads the value before a remark in brackets: "45/50 (90%)", "0.81 [0.79, 0.83]". A fraction in
 * the brackets gives the number of items. */
static bool read_before_brackets(Place place, const char *text, RaParsedValue *parsed)
{
    size_t length = strcspn(text, "([");
    if (!text[length] || !g_ascii_isdigit(text[strspn(text, " +-.")]) ||
        !strchr(")]", text[strlen(text) - 1]))
        return false;
    g_autofree char *value = g_strchomp(g_strndup(text, length));
    if (!read_text(place, value, parsed) &&
        !(ra_infer_kind(place.key) && ra_number_parse(value, &parsed->value)))
        return false;
    RaParsedValue remark = {.passed = NAN, .total = NAN};
    if (isnan(parsed->total) && read_fraction(text + length + 1, &remark)) {
        parsed->passed = remark.passed;
        parsed->total = remark.total;
    }
    return true;
}

static bool read_value(Place place, const cJSON *node, RaParsedValue *parsed)
{
    const RaParsedValue blank = {.value = NAN, .spread = NAN, .passed = NAN, .total = NAN};
    *parsed = blank;
    bool truth = false;
    if (ra_json_number(node, &parsed->value))
        return true;
    parsed->is_outcome = !place.may_be_label && ra_parsed_value_outcome(place.key, node, &truth);
    if (parsed->is_outcome || ra_parsed_value_boolean(node, &truth)) {
        parsed->value = truth;
        return true;
    }
    if (ra_parsed_value_is_missing(node))
        return true;
    if (!cJSON_IsString(node))
        return false;
    if (read_text(place, node->valuestring, parsed))
        return true;
    *parsed = blank;
    return read_before_brackets(place, node->valuestring, parsed);
}

bool ra_parsed_value_read(const char *key, const cJSON *node, RaParsedValue *parsed)
{
    return read_value((Place){key, true}, node, parsed);
}

bool ra_parsed_value_read_member(const char *key, const cJSON *node, RaParsedValue *parsed)
{
    /* "split": "1/2" and "gpu": "24GB" describe the run. */
    bool may_be_label = cJSON_IsString(node) && (ra_context_role(key) != RA_ROLE_SETTING ||
                                                 ra_name_in(key, RA_NAMES_LABEL_COLUMN));
    return read_value((Place){key, may_be_label}, node, parsed);
}
