/* Requests that fail return at once and leave no result, so they make the other numbers look
 * better. Any failed request on either side stops a pass, unless the policy allows that many. */
#include "judge/checks/checks.h"

#include "base/number.h"
#include "base/words.h"
#include "record/extremes.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

/* What a number says about the requests, going by its name. */
typedef enum {
    UNRELATED,
    SENT,
    SUCCEEDED,
    FAILED_COUNT,
    FAILED_SHARE,
    ERROR_RATE, /* a FAILED_SHARE if the file counts requests, and otherwise a model's score */
} Meaning;

typedef struct {
    RaAlignedQuantity *quantity;
    Meaning meaning;
    bool names_requests; /* "completed" and "total" alone may as well be a score */
} Count;

/* The counts that stand side by side in one object or row. A count that is absent is NaN. */
typedef struct {
    double sent;
    double succeeded;
    bool has_failed_count;
    bool names_requests;
} Group;

static bool has_word(char **words, RaNameListId list)
{
    for (; *words; words++)
        if (ra_name_in(*words, list))
            return true;
    return false;
}

/* Every word must be known, since a wrong total could excuse failures. */
static Meaning meaning_of_count(char **words)
{
    for (char **word = words; *word; word++)
        if (!ra_name_in(*word, RA_NAMES_REQUEST) && !ra_name_in(*word, RA_NAMES_REQUESTS_SENT) &&
            !ra_name_in(*word, RA_NAMES_REQUESTS_SUCCEEDED))
            return UNRELATED;
    if (has_word(words, RA_NAMES_REQUESTS_SUCCEEDED))
        return SUCCEEDED;
    bool is_total = g_strcmp0(words[0], "total") == 0 && !words[1];
    return is_total || has_word(words, RA_NAMES_REQUEST) ? SENT : UNRELATED;
}

static bool is_plain_error_rate(char **words)
{
    for (char **word = words; *word; word++)
        if (!ra_name_in(*word, RA_NAMES_FAILURE) && !ra_name_in(*word, RA_NAMES_SHARE) &&
            !ra_name_in(*word, RA_NAMES_REQUESTS_SENT))
            return false;
    return has_word(words, RA_NAMES_FAILURE);
}

static Meaning meaning_of(RaKind kind, char **words)
{
    if (kind == RA_KIND_ERRORS)
        return has_word(words, RA_NAMES_SHARE) ? FAILED_SHARE : FAILED_COUNT;
    if (kind == RA_KIND_SCORE)
        return is_plain_error_rate(words) ? ERROR_RATE : UNRELATED;
    return meaning_of_count(words);
}

static bool may_count_requests(const RaAlignedQuantity *quantity)
{
    RaKind kind = quantity->info.kind;
    return !quantity->arms.derivation &&
           (kind == RA_KIND_ERRORS || kind == RA_KIND_UNKNOWN || kind == RA_KIND_COUNT ||
            (kind == RA_KIND_SCORE && quantity->info.better == RA_BETTER_LOWER));
}

static void add_counts(GArray *counts, const GPtrArray *quantities, guint run_count)
{
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *quantity = quantities->pdata[i];
        if (!may_count_requests(quantity))
            continue;
        g_auto(GStrv) words = ra_split_words(ra_key_metric(ra_aligned_key(quantity, run_count)));
        Count count = {quantity, meaning_of(quantity->info.kind, words),
                       has_word(words, RA_NAMES_REQUEST)};
        if (count.meaning != UNRELATED)
            g_array_append_val(counts, count);
    }
}

static Group *group_of(GHashTable *groups, const RaKey *key)
{
    GString *place = g_string_new(key->arm);
    g_string_append_printf(place, "\n%u", key->row ? key->row->index + 1 : 0);
    for (const char *const *part = key->path; part[1]; part++)
        g_string_append(g_string_append_c(place, '\n'), *part);
    Group *group = g_hash_table_lookup(groups, place->str);
    if (!group) {
        group = g_new(Group, 1);
        *group = (Group){.sent = NAN, .succeeded = NAN};
        g_hash_table_insert(groups, g_strdup(place->str), group);
    }
    g_string_free(place, TRUE);
    return group;
}

/* A record from `run` has the counts of its worst launch, which may be a warm-up. */
static double worst_count(GHashTable *extremes, const RaQuantity *measured, Meaning meaning)
{
    const RaExtremes *all = g_hash_table_lookup(extremes, measured->base_name);
    if (!all)
        return measured->value;
    return meaning == SENT || meaning == SUCCEEDED ? fmin(all->lowest.value, measured->value)
                                                   : fmax(all->highest.value, measured->value);
}

static GHashTable *find_groups(const GArray *counts, guint run, GHashTable *extremes)
{
    GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < counts->len; i++) {
        Count count = g_array_index(counts, Count, i);
        const RaQuantity *measured = count.quantity->in_run[run];
        if (!measured)
            continue;
        Group *group = group_of(groups, &measured->key);
        double value = worst_count(extremes, measured, count.meaning);
        group->has_failed_count |= count.meaning == FAILED_COUNT && value > 0;
        group->names_requests |= count.names_requests;
        if (count.meaning == SENT)
            group->sent = fmin(group->sent, value);
        if (count.meaning == SUCCEEDED)
            group->succeeded = fmin(group->succeeded, value);
    }
    return groups;
}

/* The smallest setting such as num_prompts, or NaN. */
static double requests_in_context(const RaRun *run)
{
    double sent = NAN;
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        const char *dot = strrchr(field->key, '.');
        double value = NAN;
        if (!ra_number_parse(field->value, &value) || !(value > 0))
            continue;
        g_auto(GStrv) words = ra_split_words(dot ? dot + 1 : field->key);
        if (meaning_of_count(words) == SENT && has_word(words, RA_NAMES_REQUEST))
            sent = fmin(sent, value);
    }
    return sent;
}

/* The share of requests that `measured` shows to have failed. It is 0 if it shows none, and NaN if
 * nothing gives the number of requests. */
static double failed_share(const RaQuantity *measured, double value, Meaning meaning,
                           const Group *group, double sent_in_context)
{
    if (meaning == SUCCEEDED) {
        bool is_requests = group->names_requests || (isnan(group->sent) && !isnan(sent_in_context));
        double sent = isnan(group->sent) ? sent_in_context : group->sent;
        return is_requests && !group->has_failed_count && value < sent ? 1 - value / sent : 0;
    }
    if (meaning == SENT || value == 0 || !isfinite(value))
        return 0;
    if (meaning == FAILED_SHARE || meaning == ERROR_RATE) {
        g_auto(GStrv) words = ra_split_words(ra_key_metric(&measured->key));
        bool is_percentage = has_word(words, RA_NAMES_PERCENT) || value > 1 ||
                             g_strcmp0(measured->info.unit, "%") == 0;
        return value / (is_percentage ? 100 : 1);
    }
    double sent = fmin(measured->total, fmin(group->sent, group->succeeded + value));
    return value / (isnan(sent) ? sent_in_context : sent);
}

static bool is_allowed(const RaPolicy *policy, double share)
{
    return share > 0 && share <= policy->max_failed * (1 + RA_FLOAT_ROUNDING);
}

/* The quantities of one run that count failures, and the largest share among them. */
typedef struct {
    GPtrArray *quantities;
    double share;
} Failures;

static void add_failure(Failures *failures, RaAlignedQuantity *quantity, double share)
{
    g_ptr_array_add(failures->quantities, quantity);
    failures->share = fmax(failures->share, share);
}

static RaArg share_arg(const char *name, double share)
{
    return share > 0 && share <= 1 ? ra_arg_number(name, share) : (RaArg){.name = name};
}

/* The share that failed decides, so the change in such a count is not judged. */
static void clear_outcome(RaAlignedQuantity *quantity)
{
    quantity->outcome = RA_PASS;
    quantity->passes = true;
    quantity->is_within_tolerance = true;
    quantity->test.has_improved = false;
}

static bool is_within_own_bound(const RaAlignedQuantity *quantity, double count)
{
    return count > 0 && isfinite(quantity->criteria.max) && count <= quantity->criteria.max;
}

static void check_counts(RaVerdict *verdict, const GArray *counts, guint run)
{
    g_autoptr(GHashTable) extremes = ra_extremes_load(verdict->runs[run]);
    g_autoptr(GHashTable) groups = find_groups(counts, run, extremes);
    g_autoptr(GPtrArray) too_many = g_ptr_array_new();
    g_autoptr(GPtrArray) allowed = g_ptr_array_new();
    Failures failures[] = {{too_many, NAN}, {allowed, NAN}};
    double sent_in_context = requests_in_context(verdict->runs[run]);
    for (guint i = 0; i < counts->len; i++) {
        Count count = g_array_index(counts, Count, i);
        const RaQuantity *measured = count.quantity->in_run[run];
        if (!measured ||
            (count.quantity->criteria.ignore == RA_YES && !count.quantity->still_counts_failures))
            continue;
        const Group *group = group_of(groups, &measured->key);
        bool counts_requests = group->names_requests || !isnan(sent_in_context);
        if (count.meaning == ERROR_RATE && !counts_requests)
            continue;
        bool is_judged_by_share =
            count.meaning == ERROR_RATE ||
            (count.meaning == SUCCEEDED && group->names_requests && group->sent > 0);
        if (run == 0 && is_judged_by_share && verdict->policy->max_failed > 0)
            clear_outcome(count.quantity);
        double value = worst_count(extremes, measured, count.meaning);
        double share = failed_share(measured, value, count.meaning, group, sent_in_context);
        bool is_excused =
            is_allowed(verdict->policy, share) ||
            (count.meaning != SUCCEEDED && is_within_own_bound(count.quantity, value));
        if (share != 0)
            add_failure(&failures[is_excused], count.quantity, share);
    }
    if (too_many->len > 0)
        ra_verdict_fail_quantities(verdict, RA_FINDING_FAILED_REQUESTS, too_many,
                                   RA_ARGS(ra_run_arg(verdict, run),
                                           share_arg("share", failures[0].share),
                                           ra_arg_flag("no_total", isnan(failures[0].share))));
    if (allowed->len > 0)
        ra_verdict_add_finding(
            verdict, RA_FINDING_FAILURES_ALLOWED, allowed,
            RA_ARGS(ra_run_arg(verdict, run), share_arg("share", failures[1].share)));
}

static void check_recorded_counts(RaVerdict *verdict, guint run)
{
    const GArray *failures = verdict->runs[run]->failures;
    for (guint i = 0; i < failures->len; i++) {
        RaFailure failure = g_array_index(failures, RaFailure, i);
        if (failure.attempted == 0)
            continue;
        double share = (double)failure.failed / (double)failure.attempted;
        ra_verdict_add_finding(
            verdict,
            is_allowed(verdict->policy, share) ? RA_FINDING_FAILED_SHARE_ALLOWED
                                               : RA_FINDING_FAILED_SHARE,
            NULL,
            RA_ARGS(ra_run_arg(verdict, run), ra_arg_text("measurement", failure.measurement),
                    ra_arg_text("reason", failure.reason), ra_arg_number("share", share),
                    ra_arg_text("log", failure.log)));
    }
}

void ra_check_failed_requests(RaVerdict *verdict)
{
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(Count));
    add_counts(counts, verdict->quantities, verdict->run_count);
    add_counts(counts, verdict->ignored, verdict->run_count);
    for (guint i = 0; i < counts->len; i++)
        if (g_array_index(counts, Count, i).quantity->info.kind == RA_KIND_ERRORS)
            clear_outcome(g_array_index(counts, Count, i).quantity);
    for (guint run = 0; run < verdict->run_count; run++) {
        check_recorded_counts(verdict, run);
        if (counts->len > 0)
            check_counts(verdict, counts, run);
    }
}
