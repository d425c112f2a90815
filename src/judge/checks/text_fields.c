/* A change in context does not stop a pass. But some fields stand for evidence: a status, a number
 * of items, or a result in a notation that no reader knows. Such a field may be anything while it
 * is the same in all runs. When it changes, nothing shows that the change is harmless. */
#include "judge/checks/checks.h"

#include "base/number.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"
#include "record/status.h"

#include <string.h>

static const char *last_part(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* Whether the first digit starts a number, with or without a unit. True for "about 80%" and "12ms".
 * False for "fp16", a checksum, a date, a path and a hidden secret. */
static bool has_number(const char *text)
{
    const char *start = strpbrk(text, "0123456789");
    if (!start || strstr(text, "${") || (start > text && !strchr(" $~<>=([", start[-1])))
        return false;
    const char *end = start + strspn(start, "0123456789.,");
    bool is_date = end - start == 4 && *end == '-';
    while (g_ascii_isalpha(*end))
        end++;
    return !is_date && !g_ascii_isdigit(*end) && *end != '_';
}

/* Whether the field reads like a result: "$0.12", "45 passed, 5 failed", or a list of solved tasks.
 */
static bool looks_like_result(const RaField *field)
{
    const char *name = last_part(field->key);
    const char *text = field->value;
    if (field->is_json)
        return *text == '[' && ra_name_in(name, RA_NAMES_OUTCOME_KEY);
    return has_number(text) && (ra_context_names_measurement(name) ||
                                (strchr("$~<", *text) && g_ascii_isdigit(text[1])) ||
                                strstr(text, " passed") || strstr(text, " failed"));
}

/* In an audit the runs are equals. In a gate, more items are no loss of evidence. */
static bool check_item_count(RaVerdict *verdict, const RaDifference *difference)
{
    const char *name = last_part(difference->key);
    const char *first = difference->values[0];
    double expected = 0;
    if (!ra_name_in(name, RA_NAMES_ITEM_COUNT) || g_str_equal(name, "size") || !first ||
        !ra_number_parse(first, &expected))
        return false;
    g_auto(GStrv) path = g_strsplit(difference->key, ".", -1);
    guint depth = g_strv_length(path);
    RaKind counted = depth > 1 ? ra_infer_kind(path[depth - 2]) : RA_KIND_UNKNOWN;
    if (counted && !ra_context_is_quality(counted))
        return false; /* latency.n is a number of timings */
    for (guint run = 1; run < verdict->run_count; run++) {
        const char *value = difference->values[run];
        double count = 0;
        if (!value || !ra_number_parse(value, &count) || count == expected ||
            (count > expected && verdict->mode == RA_GATE))
            continue;
        ra_verdict_add_finding(
            verdict, RA_FINDING_FEWER_ITEMS, NULL,
            RA_ARGS(ra_run_arg(verdict, run), ra_arg_text("field", difference->key),
                    ra_arg_text("value", value), ra_arg_text("expected", first)));
        return true;
    }
    return false;
}

static bool has_success(const RaDifference *difference, guint run_count)
{
    for (guint run = 0; run < run_count; run++)
        if (difference->values[run] && ra_status_of(difference->values[run]) == RA_STATUS_SUCCESS)
            return true;
    return false;
}

/* "ok" is context where "fail" is a result, and so is a whole number under some names where a
 * fraction is a result. A gate would take the result for a new quantity, and let it pass. */
static bool check_became_result(RaVerdict *verdict, const RaDifference *difference)
{
    const char *name = last_part(difference->key);
    bool depends_on_value =
        ra_context_is_never_result(name) || ra_name_in(name, RA_NAMES_SETTING_IF_WHOLE);
    const RaField *field = ra_run_field(verdict->runs[0], difference->key);
    for (guint run = 1; field && (!field->is_json || depends_on_value) && run < verdict->run_count;
         run++) {
        const RaRun *other = verdict->runs[run];
        if (difference->values[run] ||
            !(ra_run_find(other, NULL, difference->key) ||
              ra_run_find(other, NULL, ra_context_short_key(difference->key))))
            continue;
        ra_verdict_add_finding(
            verdict, RA_FINDING_CONTEXT_BECAME_RESULT, NULL,
            RA_ARGS(ra_run_arg(verdict, run), ra_arg_text("field", difference->key)));
        return true;
    }
    return false;
}

static bool check_run(RaVerdict *verdict, const RaDifference *difference, guint run, bool is_status)
{
    const char *value = difference->values[run];
    const RaField *field = ra_run_field(verdict->runs[run], difference->key);
    if (!field)
        return false;
    bool stops = is_status ? !field->is_json && ra_status_of(value) != RA_STATUS_SUCCESS
                           : looks_like_result(field);
    if (stops)
        ra_verdict_add_finding(
            verdict, is_status ? RA_FINDING_UNKNOWN_STATUS : RA_FINDING_UNREAD_RESULT, NULL,
            RA_ARGS(ra_run_arg(verdict, run), ra_arg_text("field", difference->key),
                    ra_arg_text("value", value)));
    return stops;
}

void ra_check_text_field(RaVerdict *verdict, const RaDifference *difference)
{
    const char *name = last_part(difference->key);
    if ((difference->role != RA_ROLE_SETTING && difference->role != RA_ROLE_WORKLOAD) ||
        difference->blocks || g_str_equal(name, "time") ||
        check_became_result(verdict, difference) || check_item_count(verdict, difference))
        return;
    bool is_status = ra_status_is_key(name) || has_success(difference, verdict->run_count);
    for (guint run = verdict->run_count; run-- > 0;)
        if (check_run(verdict, difference, run, is_status))
            return;
}
