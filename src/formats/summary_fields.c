#include "formats/summary_fields.h"

#include "formats/bounds.h"
#include "formats/item_counts.h"
#include "formats/siblings.h"
#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

static bool is_number(const RaMember *member)
{
    double unused = 0;
    return ra_json_number(member->node, &unused);
}

static bool is_numeric_result(const RaMember *member)
{
    return member->role == RA_MEMBER_RESULT && (is_number(member) || cJSON_IsNull(member->node));
}

static RaMember *find_result(GArray *members, const char *key)
{
    RaMember *member = ra_member_find(members, key);
    return member && is_numeric_result(member) ? member : NULL;
}

static bool names_spread(const char *key)
{
    return ra_name_in(key, RA_NAMES_STDDEV) || ra_name_in(key, RA_NAMES_STDERR);
}

/* Joins `parts` with underscores, with `replacement` at `index`. A NULL replacement drops that
 * part. */
static char *replace_part(char **parts, int index, const char *replacement)
{
    GString *key = g_string_new(NULL);
    for (int i = 0; parts[i]; i++)
        if (i != index || replacement)
            g_string_append_printf(key, key->len > 0 ? "_%s" : "%s",
                                   i == index ? replacement : parts[i]);
    return g_string_free(key, FALSE);
}

/* The one result whose key starts with `prefix`, or NULL if there are none or several. */
static RaMember *find_only_with_prefix(GArray *members, const char *prefix)
{
    RaMember *found = NULL;
    for (guint i = ra_member_lower_bound(members, prefix);
         i < members->len && g_str_has_prefix(ra_member_at(members, i)->key, prefix); i++) {
        RaMember *member = ra_member_at(members, i);
        if (!is_numeric_result(member) || names_spread(member->key))
            continue;
        if (found)
            return NULL;
        found = member;
    }
    return found;
}

/* Finds the result that a spread describes: acc for acc_stderr, mean_ttft_ms for std_ttft_ms, and
 * the only pp_* for pp_stddev. parts[index] is the word for the spread. */
static RaMember *find_result_for_spread(GArray *members, char **parts, int index)
{
    g_autofree char *bare_key = replace_part(parts, index, NULL);
    RaMember *result = find_result(members, bare_key);
    for (const char *const *word = ra_name_list_words(RA_NAMES_SPREAD_SUBJECT); *word && !result;
         word++) {
        g_autofree char *key = replace_part(parts, index, *word);
        result = find_result(members, key);
    }
    if (result || index == 0 || parts[index + 1])
        return result;
    g_autofree char *prefix = replace_part(parts, index, "");
    return find_only_with_prefix(members, prefix);
}

static void attach_spread(GArray *members, RaMember *member)
{
    g_auto(GStrv) parts = g_strsplit(member->key, "_", -1);
    int as_stddev = ra_name_find_part(member->key, RA_NAMES_STDDEV);
    int index = as_stddev >= 0 ? as_stddev : ra_name_find_part(member->key, RA_NAMES_STDERR);
    RaMember *result = index >= 0 ? find_result_for_spread(members, parts, index) : NULL;
    if (!result)
        return;
    /* "sd" and "se" can also be a model or a language (wer_se), so with those words the value must
     * be small enough for a spread. */
    double spread = NAN;
    double value = NAN;
    ra_json_number(member->node, &spread);
    ra_json_number(result->node, &value);
    if (spread < 0 || (strlen(parts[index]) == 2 && spread > fabs(value) / 2))
        return;
    *(as_stddev >= 0 ? &result->stddev : &result->stderr_) = isfinite(spread) ? spread : NAN;
    member->role = RA_MEMBER_SUMMARY_FIELD;
}

static RaMember *find_any(GArray *members, RaNameListId keys)
{
    RaMember *found = NULL;
    for (const char *const *key = ra_name_list_words(keys); *key && !found; key++)
        found = find_result(members, *key);
    return found;
}

/* Attaches "passed" and "total" to their score, and adds a score if the object has none. */
static void attach_counts(GArray *members, RaIsDeclared *is_declared, const void *data)
{
    RaMember *passed = find_any(members, RA_NAMES_PASSED_COUNT);
    RaMember *total = find_result(members, "total");
    double counts[2] = {NAN, NAN};
    if (!passed || !total || is_declared(passed->key, data) || is_declared(total->key, data) ||
        !ra_json_number(passed->node, &counts[0]) || !ra_json_number(total->node, &counts[1]) ||
        !isfinite(counts[0]) || !isfinite(counts[1]))
        return;
    passed->role = total->role = RA_MEMBER_SUMMARY_FIELD;

    RaMember *score = find_any(members, RA_NAMES_COUNTED_SCORE);
    if (!score) {
        RaMember derived = ra_member_new("score", NULL);
        g_array_append_val(members, derived);
        score = ra_member_at(members, members->len - 1);
    }
    score->passed = counts[0];
    score->total = counts[1];
}

/* Marks the sample counts, quartiles and similar statistics beside a mean or median. */
static void attach_sample_summary(GArray *members, RaIsDeclared *is_declared, const void *data)
{
    RaMember *average = find_any(members, RA_NAMES_SUMMARY_CENTRE);
    bool is_timer =
        average && find_result(members, "iqr_outliers") && !is_declared("iqr_outliers", data);
    bool has_questions = average && find_result(members, "q2"); /* so q1 is not a quartile */
    for (guint i = 0; average && i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        bool is_count = ra_name_in(member->key, RA_NAMES_SAMPLE_COUNT) && is_number(member);
        member->unit = is_timer ? "s" : NULL;
        if (has_questions && member->key[0] == 'q')
            continue;
        if (!(is_count || ra_name_in(member->key, RA_NAMES_SUMMARY_DETAIL) ||
              (is_timer && ra_name_in(member->key, RA_NAMES_TIMER_DETAIL))) ||
            cJSON_IsObject(member->node) || is_declared(member->key, data))
            continue;
        member->role = RA_MEMBER_SUMMARY_FIELD;
        if (is_count)
            ra_json_number(member->node, &average->samples);
    }
}

static bool names_interval(const char *key)
{
    if (!ra_name_in(key, RA_NAMES_INTERVAL))
        return false;
    g_auto(GStrv) parts = g_strsplit(key, "_", -1);
    int index = ra_name_find_part(key, RA_NAMES_INTERVAL);
    return index < 0 || !g_str_equal(parts[index], "ci") || !parts[index + 1] ||
           ra_name_in(parts[index + 1], RA_NAMES_AFTER_INTERVAL);
}

/* A single number such as pass_rate_ci is an interval only beside the value that it belongs to. */
static bool is_interval(GArray *members, const RaMember *member)
{
    if (cJSON_IsArray(member->node) && ra_name_in(member->key, RA_NAMES_INTERVAL) &&
        cJSON_GetArraySize(member->node) == 2 && !member->node->child->child)
        return true;
    if (!names_interval(member->key))
        return false;
    if (!g_str_has_suffix(member->key, "_ci") || !is_number(member))
        return true;
    g_autofree char *subject = g_strndup(member->key, strlen(member->key) - strlen("_ci"));
    guint first = ra_member_lower_bound(members, subject);
    for (guint i = first; i < MIN(first + 2, members->len); i++)
        if (ra_member_at(members, i) != member &&
            g_str_has_prefix(ra_member_at(members, i)->key, subject))
            return true;
    return find_any(members, RA_NAMES_MAIN_VALUE) != NULL;
}

static bool is_setting(GArray *members, const RaMember *member, const RaObjectPlace *place)
{
    const char *key = member->key;
    if (place->is_record)
        return ra_context_is_setting_in_record(key);
    if (!ra_context_is_never_result(key))
        return false;
    if (!cJSON_IsNumber(member->node))
        return true;
    if (g_str_equal(key, "timeout") && find_any(members, RA_NAMES_PASSED_COUNT))
        return false; /* it counts the tasks that timed out */
    /* "ppl_ctx": 512 is the context size for a perplexity, but "ppl_ctx": 5.4 is a perplexity. */
    if (member->node->valuedouble != floor(member->node->valuedouble))
        return !ra_name_in(key, RA_NAMES_SETTING_OR_PART) &&
               !(ra_context_role(key) == RA_ROLE_WORKLOAD && ra_infer_kind(key)) &&
               !ra_context_is_quality(ra_infer_kind(key));
    guint depth = g_strv_length((char **)place->path);
    return !(depth > 0 && ra_name_in(key, RA_NAMES_TIMED_STEP) &&
             ra_infer_kind(place->path[depth - 1]) == RA_KIND_LATENCY);
}

static bool has_known_metric(GArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (ra_context_names_measurement(ra_member_at(members, i)->key))
            return true;
    return false;
}

/* In "accuracy": {"ci": 0.4, "context_length": 0.7}, the keys name tasks. With no main value there
 * is nothing for an interval to belong to, and a length is a whole number. */
static bool is_task_name(GArray *members, const RaMember *member, const RaObjectPlace *place)
{
    guint depth = g_strv_length((char **)place->path);
    const cJSON *node = member->node;
    if (place->is_record || depth == 0 || !cJSON_IsNumber(node) ||
        find_any(members, RA_NAMES_MAIN_VALUE))
        return false;
    bool is_under_metric = ra_context_names_measurement(place->path[depth - 1]);
    if (g_str_equal(member->key, "ci"))
        return is_under_metric || !has_known_metric(members);
    return is_under_metric && ra_context_role(member->key) == RA_ROLE_WORKLOAD &&
           node->valuedouble != floor(node->valuedouble);
}

static RaMemberRole role_by_name(GArray *members, const RaMember *member,
                                 const RaObjectPlace *place)
{
    if (cJSON_IsObject(member->node))
        return RA_MEMBER_RESULT;
    if (is_interval(members, member))
        return RA_MEMBER_SUMMARY_FIELD;
    return is_setting(members, member, place) ? RA_MEMBER_SETTING : RA_MEMBER_RESULT;
}

GArray *ra_members_classify(const GPtrArray *nodes, const RaObjectPlace *place)
{
    RaIsDeclared *is_declared = place->is_declared;
    const void *data = place->data;
    GArray *members = g_array_sized_new(FALSE, FALSE, sizeof(RaMember), nodes->len + 1);
    for (guint i = 0; i < nodes->len; i++) {
        const cJSON *node = nodes->pdata[i];
        RaMember member = ra_member_new(node->string, node);
        g_array_append_val(members, member);
    }
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        /* A record declares most of its quantities, and that is quicker to check than a name. */
        if (place->is_record && is_declared(member->key, data))
            continue;
        RaMemberRole role = role_by_name(members, member, place);
        if (role != RA_MEMBER_RESULT && !is_declared(member->key, data) &&
            !is_task_name(members, member, place))
            member->role = role;
    }
    if (!place->is_record)
        ra_siblings_mark(members);
    attach_sample_summary(members, is_declared, data);
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        if (names_spread(member->key) && is_numeric_result(member) &&
            !is_declared(member->key, data))
            attach_spread(members, member);
    }
    ra_bounds_attach(members);
    RaMember *size = find_result(members, "value") ? find_result(members, "n") : NULL;
    if (size && !is_declared(size->key, data))
        size->role = RA_MEMBER_SETTING;
    attach_counts(members, is_declared, data);
    ra_item_counts_attach(members, place);
    ra_siblings_attach_units(members, nodes);
    return members;
}

bool ra_member_is_summary_field(const char *key)
{
    return names_spread(key) || names_interval(key) || ra_name_in(key, RA_NAMES_SAMPLE_COUNT) ||
           ra_name_in(key, RA_NAMES_SUMMARY_DETAIL);
}

bool ra_member_needs_declaring(const char *key)
{
    return ra_context_is_never_result(key) || ra_member_is_summary_field(key) ||
           ra_name_in(key, RA_NAMES_INTERVAL) || g_str_equal(key, "total");
}
