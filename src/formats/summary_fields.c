#include "formats/summary_fields.h"

#include "record/context.h"

#include <math.h>
#include <string.h>

static const char *const stddev_words[] = {"stddev", "stdev", "std", "sd", NULL};
static const char *const stderr_words[] = {"stderr", "sem", "se", NULL};

static const char *const interval_words[] = {"ci", "ci90", "ci95", "ci99", "confint", NULL};

/* What a summary of samples may hold beside its mean or median, and that is no result. */
static const char *const sample_count_keys[] = {"n", "samples", "rounds", "runs", NULL};
static const char *const shape_keys[] = {
    "iqr",      "q1",       "q3",           "ld15iqr",         "hd15iqr",
    "variance", "outliers", "iqr_outliers", "stddev_outliers", "iterations",
    NULL};

static RaMember *member_at(GArray *members, guint index)
{
    return &g_array_index(members, RaMember, index);
}

/* The index of the first member whose key is not before `key`. */
static guint lower_bound(GArray *members, const char *key)
{
    guint low = 0;
    for (guint high = members->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (strcmp(member_at(members, middle)->key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_number(const RaMember *member)
{
    double unused = 0;
    return ra_json_number(member->node, &unused);
}

static bool is_measured(const RaMember *member)
{
    return member->role == RA_MEMBER_RESULT && (is_number(member) || cJSON_IsNull(member->node));
}

static RaMember *find_measured(GArray *members, const char *key)
{
    guint index = lower_bound(members, key);
    RaMember *member = index < members->len ? member_at(members, index) : NULL;
    return member && g_str_equal(member->key, key) && is_measured(member) ? member : NULL;
}

/* The index of the word in `parts` that is one of `words`, or -1. */
static int find_word(char **parts, const char *const *words)
{
    for (int i = 0; parts[i]; i++)
        if (g_strv_contains(words, parts[i]))
            return i;
    return -1;
}

/* Nearly all keys fail this, which saves splitting them. */
static bool may_name_spread(const char *key)
{
    for (const char *at = key; (at = strchr(at, 's')); at++)
        if ((at == key || at[-1] == '_') && at[1] && strchr("tde", at[1]))
            return true;
    return false;
}

static bool names_spread(const char *key)
{
    if (!may_name_spread(key))
        return false;
    g_auto(GStrv) parts = g_strsplit(key, "_", -1);
    return find_word(parts, stddev_words) >= 0 || find_word(parts, stderr_words) >= 0;
}

static bool names_interval(const char *key)
{
    if (!strstr(key, "ci") && !strstr(key, "confi"))
        return false;
    g_auto(GStrv) parts = g_strsplit(key, "_", -1);
    return find_word(parts, interval_words) >= 0 || strstr(key, "confidence_interval");
}

/* `parts` joined again, with `replacement` at `index`, or without that part if it is NULL. */
static char *respell(char **parts, int index, const char *replacement)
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
    for (guint i = lower_bound(members, prefix);
         i < members->len && g_str_has_prefix(member_at(members, i)->key, prefix); i++) {
        RaMember *member = member_at(members, i);
        if (!is_measured(member) || names_spread(member->key))
            continue;
        if (found)
            return NULL;
        found = member;
    }
    return found;
}

/* acc_stderr belongs to acc, std_ttft_ms to mean_ttft_ms, and pp_stddev to the only pp_*. */
static RaMember *find_subject(GArray *members, char **parts, int index)
{
    static const char *const replacements[] = {NULL, "mean", "avg", "value", "score"};
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++) {
        g_autofree char *key = respell(parts, index, replacements[i]);
        RaMember *subject = find_measured(members, key);
        if (subject)
            return subject;
    }
    if (index == 0 || parts[index + 1])
        return NULL;
    g_autofree char *prefix = respell(parts, index, "");
    return find_only_with_prefix(members, prefix);
}

static void attach_spread(GArray *members, RaMember *member)
{
    g_auto(GStrv) parts = g_strsplit(member->key, "_", -1);
    int as_stddev = find_word(parts, stddev_words);
    int index = as_stddev >= 0 ? as_stddev : find_word(parts, stderr_words);
    RaMember *subject = index >= 0 ? find_subject(members, parts, index) : NULL;
    if (!subject)
        return;
    /* Two letters also spell a language (wer_se) or a model, so they must look like a spread. */
    double spread = NAN;
    double value = NAN;
    ra_json_number(member->node, &spread);
    ra_json_number(subject->node, &value);
    if (spread < 0 || (strlen(parts[index]) == 2 && spread > fabs(value) / 2))
        return;
    *(as_stddev >= 0 ? &subject->stddev : &subject->stderr_) = isfinite(spread) ? spread : NAN;
    member->role = RA_MEMBER_COMPANION;
}

static RaMember *find_any(GArray *members, const char *const *keys)
{
    RaMember *found = NULL;
    for (; *keys && !found; keys++)
        found = find_measured(members, *keys);
    return found;
}

static void attach_counts(GArray *members, RaIsDeclared *is_declared, const void *data)
{
    RaMember *passed = find_any(members, (const char *[]){"passed", "correct", NULL});
    RaMember *total = find_measured(members, "total");
    double counts[2] = {NAN, NAN};
    if (!passed || !total || is_declared(passed->key, data) || is_declared(total->key, data) ||
        !ra_json_number(passed->node, &counts[0]) || !ra_json_number(total->node, &counts[1]) ||
        !isfinite(counts[0]) || !isfinite(counts[1]))
        return;
    passed->role = total->role = RA_MEMBER_COMPANION;

    RaMember *score =
        find_any(members, (const char *[]){"score", "accuracy", "acc", "pass_rate", NULL});
    if (!score) {
        RaMember derived = ra_member_new("score", NULL);
        g_array_append_val(members, derived);
        score = member_at(members, members->len - 1);
    }
    score->passed = counts[0];
    score->total = counts[1];
}

/* A timer repeats its code until the clock has enough to go on, so its total and its counts are
 * accidents, and its slowest sample is a hiccup. pytest-benchmark writes such summaries. */
static bool is_timer_detail(const char *key)
{
    return g_strv_contains((const char *[]){"total", "max", "data", "ops", NULL}, key);
}

static void attach_summary(GArray *members, RaIsDeclared *is_declared, const void *data)
{
    RaMember *centre = find_any(members, (const char *[]){"mean", "median", NULL});
    bool is_timer =
        centre && find_measured(members, "iqr_outliers") && !is_declared("iqr_outliers", data);
    for (guint i = 0; centre && i < members->len; i++) {
        RaMember *member = member_at(members, i);
        bool is_count = g_strv_contains(sample_count_keys, member->key) && is_number(member);
        member->is_seconds = is_timer;
        if (!(is_count || g_strv_contains(shape_keys, member->key) ||
              (is_timer && is_timer_detail(member->key))) ||
            cJSON_IsObject(member->node) || is_declared(member->key, data))
            continue;
        member->role = RA_MEMBER_COMPANION;
        if (is_count)
            ra_json_number(member->node, &centre->samples);
    }
}

RaMember ra_member_new(const char *key, const cJSON *node)
{
    return (RaMember){key, node, RA_MEMBER_RESULT, NAN, NAN, NAN, NAN, NAN, false};
}

static RaMemberRole role_by_name(const cJSON *node)
{
    if (cJSON_IsObject(node))
        return RA_MEMBER_RESULT;
    if (names_interval(node->string))
        return RA_MEMBER_COMPANION;
    return ra_context_names_setting(node->string) ? RA_MEMBER_SETTING : RA_MEMBER_RESULT;
}

GArray *ra_members_sort_out(const GPtrArray *nodes, RaIsDeclared *is_declared, const void *data)
{
    GArray *members = g_array_sized_new(FALSE, FALSE, sizeof(RaMember), nodes->len + 1);
    for (guint i = 0; i < nodes->len; i++) {
        const cJSON *node = nodes->pdata[i];
        RaMember member = ra_member_new(node->string, node);
        RaMemberRole role = role_by_name(node);
        if (role != RA_MEMBER_RESULT && !is_declared(member.key, data))
            member.role = role;
        g_array_append_val(members, member);
    }
    attach_summary(members, is_declared, data);
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = member_at(members, i);
        if (may_name_spread(member->key) && is_measured(member) && !is_declared(member->key, data))
            attach_spread(members, member);
    }
    RaMember *size = find_measured(members, "value") ? find_measured(members, "n") : NULL;
    if (size && !is_declared(size->key, data))
        size->role = RA_MEMBER_SETTING;
    attach_counts(members, is_declared, data);
    return members;
}

bool ra_member_describes_another(const char *key)
{
    return names_spread(key) || names_interval(key) || g_strv_contains(sample_count_keys, key) ||
           g_strv_contains(shape_keys, key);
}

bool ra_member_may_be_no_result(const char *key)
{
    return ra_context_names_setting(key) || ra_member_describes_another(key) ||
           g_str_equal(key, "total");
}
