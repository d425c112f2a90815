#include "policy/criteria.h"

#include "base/json/members.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

RaCriteria ra_criteria_default(void)
{
    return (RaCriteria){.relative = RA_DEFAULT_TOLERANCE, .min = -INFINITY, .max = INFINITY};
}

bool ra_fraction_parse(const char *text, double *fraction, GError **error)
{
    g_autofree char *number = g_strstrip(g_strdup(text));
    bool is_percent = g_str_has_suffix(number, "%");
    if (is_percent)
        number[strlen(number) - 1] = '\0';
    double value = NAN;
    if (!ra_number_parse(number, &value) || !isfinite(value) || value < 0)
        return ra_fail(error, "expected a percentage such as 2.5%%, found \"%s\"", text);
    if (!is_percent && value >= 1)
        return ra_fail(error, "%s could mean %s%% or %g%%: write it with a percent sign", number,
                       number, 100 * value);
    *fraction = is_percent ? ra_number_round(value / 100, 15) : value;
    return true;
}

bool ra_fraction_read(const cJSON *node, double *fraction, GError **error)
{
    if (cJSON_IsNumber(node))
        return ra_fraction_parse(ra_number_exact(node->valuedouble).text, fraction, error);
    return cJSON_IsString(node) ? ra_fraction_parse(node->valuestring, fraction, error)
                                : ra_json_expected(node, "a percentage such as \"2%\"", error);
}

static bool read_finite(const cJSON *node, double *value, GError **error)
{
    return (ra_json_number(node, value) && isfinite(*value)) ||
           ra_json_expected(node, "a number", error);
}

static bool read_switch(const cJSON *node, RaSwitch *value, GError **error)
{
    *value = cJSON_IsTrue(node) ? RA_YES : RA_NO;
    return cJSON_IsBool(node) || ra_json_expected(node, "true or false", error);
}

typedef enum {
    TOLERANCE,
    ABSOLUTE,
    EXACT,
    IGNORE,
    ADVISORY,
    CLASS,
    BETTER,
    REFERENCE,
    MINIMUM,
    MAXIMUM
} Key;

static const char *const keys[] = {"tolerance", "absolute",  "exact", "ignore", "advisory", "class",
                                   "better",    "reference", "min",   "max",    NULL};

static bool read_term(const cJSON *node, Key key, RaCriteria *terms, GError **error)
{
    int word = 0;
    bool ok = false;
    switch (key) {
    case TOLERANCE:
        return ra_fraction_read(node, &terms->relative, error);
    case ABSOLUTE:
        return read_finite(node, &terms->absolute, error) &&
               (terms->absolute >= 0 || ra_json_expected(node, "zero or more", error));
    case EXACT:
        return read_switch(node, &terms->exact, error);
    case IGNORE:
        return read_switch(node, &terms->ignore, error);
    case ADVISORY:
        return read_switch(node, &terms->advisory, error);
    case CLASS:
        ok = ra_json_choice(node, ra_class_words, &word, error);
        terms->declared = (RaClass)MAX(word, 0);
        break;
    case BETTER:
        ok = ra_json_choice(node, ra_better_words, &word, error);
        terms->better = (RaBetter)MAX(word, 0);
        break;
    case REFERENCE:
        terms->reference = cJSON_GetStringValue(node);
        return terms->reference || ra_json_expected(node, "the name of an arm", error);
    case MINIMUM:
        return read_finite(node, &terms->min, error);
    case MAXIMUM:
        return read_finite(node, &terms->max, error);
    }
    return ok;
}

bool ra_criteria_read(const cJSON *object, const char *const *other_keys, RaCriteria *terms,
                      GError **error)
{
    *terms = (RaCriteria){.relative = NAN, .absolute = NAN, .min = NAN, .max = NAN};
    if (!ra_json_check_keys(object, keys, other_keys, error))
        return false;
    for (const cJSON *member = object->child; member; member = member->next) {
        int key = ra_text_find(keys, member->string);
        if (key >= 0 && !read_term(member, (Key)key, terms, error))
            return ra_fail_at(error, "%s", member->string);
    }
    if (terms->exact == RA_YES && (terms->relative > 0 || terms->absolute > 0))
        return ra_fail(error, "\"exact\" and a tolerance contradict each other");
    return !(terms->min > terms->max) || ra_fail(error, "\"min\" is above \"max\"");
}

static void override(double *figure, double with)
{
    if (!isnan(with))
        *figure = with;
}

void ra_criteria_apply(RaCriteria *terms, const RaCriteria *rule, const RaCriteria *defaults)
{
    if (rule->exact == RA_NO && terms->exact == RA_YES)
        terms->relative = defaults->exact == RA_YES ? RA_DEFAULT_TOLERANCE : defaults->relative;
    if (rule->exact == RA_YES)
        terms->relative = terms->absolute = 0;
    if (rule->exact || rule->relative > 0 || rule->absolute > 0)
        terms->exact = rule->exact;

    override(&terms->relative, rule->relative);
    override(&terms->absolute, rule->absolute);
    override(&terms->min, rule->min);
    override(&terms->max, rule->max);
    terms->ignore = rule->ignore ? rule->ignore : terms->ignore;
    terms->advisory = rule->advisory ? rule->advisory : terms->advisory;
    terms->declared = rule->declared ? rule->declared : terms->declared;
    terms->better = rule->better ? rule->better : terms->better;
    terms->reference = rule->reference ? rule->reference : terms->reference;
}

bool ra_criteria_are_stricter(const RaCriteria *rule, const RaCriteria *defaults)
{
    return rule->exact == RA_YES || rule->relative < defaults->relative ||
           rule->absolute < defaults->absolute || !isnan(rule->min) || !isnan(rule->max) ||
           rule->ignore == RA_NO || rule->advisory == RA_NO || rule->better ||
           rule->declared == RA_CLASS_DETERMINISTIC;
}
