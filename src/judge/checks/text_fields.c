/* Text is context, and a change in context does not stop a pass. But some text stands for an
 * outcome: a status, or a result in a notation that no reader knows. Such text may be anything
 * while it is the same in all runs. When it changes, nothing shows that the change is harmless. */
#include "judge/checks/checks.h"

#include "record/names/vocabulary.h"
#include "record/status.h"

#include <string.h>

static const char *last_part(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* True for "about 80%", and false for "fp16". */
static bool has_number(const char *text)
{
    for (const char *at = text; *at; at++)
        if (g_ascii_isdigit(*at))
            return at == text || !(g_ascii_isalpha(at[-1]) || at[-1] == '_' || at[-1] == '-');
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
    const RaRun *source = verdict->runs[run];
    if (!value || ra_run_field(source, difference->key)->is_json)
        return false;
    bool stops =
        is_status ? ra_status_of(value) != RA_STATUS_SUCCESS
                  : has_number(value) && ra_context_names_measurement(last_part(difference->key));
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
        difference->blocks || g_str_equal(name, "time") || check_became_result(verdict, difference))
        return;
    bool is_status = ra_status_is_key(name) || has_success(difference, verdict->run_count);
    for (guint run = verdict->run_count; run-- > 0;)
        if (check_run(verdict, difference, run, is_status))
            return;
}
