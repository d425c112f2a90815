#include "judge/scores/gather.h"

#include "judge/methods/score_evidence.h"

const char *ra_score_metric(const RaAlignedQuantity *score)
{
    return ra_key_metric(&score->samples.of_run[0]->key);
}

/* An older record does not state its suites, so any run may. */
static RaSuitePlace place_of(const RaAlignedQuantity *score)
{
    for (guint i = 0; i < score->samples.count; i++)
        if (score->samples.of_run[i]->suite.name)
            return score->samples.of_run[i]->suite;
    return (RaSuitePlace){0};
}

static bool is_compared_score(const RaAlignedQuantity *quantity)
{
    /* An evaluation harness's metric of no known kind is a mean over items too. */
    const RaQuantityInfo *info = &quantity->info;
    bool is_score = info->kind == RA_KIND_SCORE ||
                    (info->kind == RA_KIND_UNKNOWN && (info->expected || quantity->items));
    return is_score && !quantity->arms.derivation && quantity->samples.count >= 2;
}

static RaScoreEvidence evidence_for(const RaVerdict *verdict, const RaAlignedQuantity *score)
{
    const RaQuantity *first = score->samples.of_run[0];
    const RaQuantity *later = score->samples.of_run[1];
    bool is_paired = score->items && score->items_run == 1 && first == score->in_run[0];
    g_autoptr(RaItemPairs) items = is_paired ? NULL : ra_pair_items(first, later);
    g_auto(RaScoreChange) change = {0};
    RaScoreEvidence evidence =
        ra_add_score_evidence(&change, first, later, is_paired ? score->items : items);
    /* Rounds measure the noise of a total, where its standard error only bounds it. */
    bool has_better_test = evidence > RA_OTHER_ITEMS && !place_of(score).name &&
                           score->class == RA_CLASS_NOISY && ra_quantity_launch_count(first) > 1 &&
                           (verdict->is_interleaved || verdict->mode == RA_AUDIT);
    return has_better_test ? RA_NO_EVIDENCE : evidence;
}

/* A gate allows for noise unless the policy says "exact". An audit asks whether the runs are the
 * same, so it also takes a declared class or a tolerance of zero at its word. */
static bool is_judged_by_value(const RaVerdict *verdict, const RaAlignedQuantity *score)
{
    const RaCriteria *criteria = &score->criteria;
    bool must_repeat = criteria->declared == RA_CLASS_DETERMINISTIC ||
                       (score->class == RA_CLASS_DETERMINISTIC && criteria->relative == 0 &&
                        criteria->absolute == 0);
    return criteria->exact == RA_YES || (verdict->mode == RA_AUDIT && must_repeat);
}

/* The caller frees the text, which is equal for all scores of one suite. */
static char *suite_identity(const RaAlignedQuantity *score)
{
    const char *arm = score->samples.of_run[0]->key.arm;
    return g_strjoin("\x1f", place_of(score).name, ra_score_metric(score), arm, NULL);
}

/* The scores that the runs place in one suite, whatever the policy says about them. */
typedef struct {
    GPtrArray *tasks;  /* those that can be pooled */
    GPtrArray *judged; /* the tasks, subtotals and totals that are judged over their items */
} Group;

static void free_group(void *pointer)
{
    Group *group = pointer;
    g_ptr_array_unref(group->tasks);
    g_ptr_array_unref(group->judged);
    g_free(group);
}

static Group *find_group(GPtrArray *groups, GHashTable *by_identity, const RaAlignedQuantity *score)
{
    g_autofree char *identity = suite_identity(score);
    Group *group = g_hash_table_lookup(by_identity, identity);
    if (!group) {
        group = g_memdup2(&(Group){g_ptr_array_new(), g_ptr_array_new()}, sizeof *group);
        g_ptr_array_add(groups, group);
        g_hash_table_insert(by_identity, g_steal_pointer(&identity), group);
    }
    return group;
}

static const char *name_of(RaVerdict *verdict, const RaSuite *suite)
{
    const RaAlignedQuantity *lead = ra_suite_lead(suite);
    if (suite->total || suite->members->len == 1)
        return lead->short_name;
    const char *arm = lead->samples.of_run[0]->key.arm;
    g_autofree char *name = g_strdup_printf("%s (%s%s%s)", ra_score_metric(lead),
                                            place_of(lead).name, arm ? ", " : "", arm ? arm : "");
    return g_string_chunk_insert(verdict->strings, name);
}

/* Flips that go both ways are noise. Totals that differ cannot show which way the items went. */
static void look_for_noise(RaSuite *suite)
{
    bool has_lower = false;
    bool has_higher = false;
    bool has_other_total = false;
    for (guint i = 0; i < suite->tasks->len; i++) {
        const RaAlignedQuantity *task = suite->tasks->pdata[i];
        has_lower |= task->items && task->items->lower->len > 0;
        has_higher |= task->items && task->items->higher->len > 0;
        has_other_total |= !task->items && task->abs_diff > 0;
        if (task->class == RA_CLASS_NOISY && !suite->is_noisy) {
            suite->is_noisy = true;
            suite->noise_evidence = task->class_evidence;
        }
    }
    if (suite->is_noisy || ra_suite_lead(suite)->criteria.declared)
        return;
    suite->is_noisy = (has_lower && has_higher) || has_other_total;
    suite->noise_evidence =
        has_lower && has_higher
            ? (RaClassEvidence){.basis = RA_BASIS_MEASURED, .reason = RA_BECAUSE_ITEMS_FLIPPED}
            : (RaClassEvidence){.basis = RA_BASIS_ASSUMED, .reason = RA_BECAUSE_TOTALS_DIFFER};
}

static bool may_differ(const RaSuite *suite)
{
    bool differs = suite->is_noisy;
    for (guint i = 0; i < suite->members->len; i++) {
        const RaAlignedQuantity *score = suite->members->pdata[i];
        differs |= ra_aligned_varies(score) || ra_item_pairs_changed(score->items) > 0;
    }
    return differs;
}

static void add_suite(RaVerdict *verdict, RaSuite *suite)
{
    look_for_noise(suite);
    suite->may_differ = may_differ(suite);
    suite->name = name_of(verdict, suite);
    for (guint i = 0; i < suite->members->len; i++)
        ((RaAlignedQuantity *)suite->members->pdata[i])->suite = suite;
    g_ptr_array_add(verdict->suites, suite);
}

static void add_lone_score(RaVerdict *verdict, RaAlignedQuantity *score)
{
    if (evidence_for(verdict, score) == RA_NO_EVIDENCE)
        return;
    RaSuite *suite = ra_suite_new();
    g_ptr_array_add(suite->members, score);
    g_ptr_array_add(suite->tasks, score);
    add_suite(verdict, suite);
}

static bool are_judged_alike(const RaAlignedQuantity *left, const RaAlignedQuantity *right)
{
    return left->info.better == right->info.better &&
           ra_affects_decision(left) == ra_affects_decision(right);
}

/* Makes a suite of `first` and the group's other scores that are judged like it. */
static void add_suite_like(RaVerdict *verdict, const Group *group, const RaAlignedQuantity *first)
{
    g_autoptr(RaSuite) suite = ra_suite_new();
    for (guint i = 0; i < group->judged->len; i++) {
        RaAlignedQuantity *score = group->judged->pdata[i];
        if (!are_judged_alike(score, first))
            continue;
        g_ptr_array_add(suite->members, score);
        if (place_of(score).role == RA_SUITE_TASK)
            g_ptr_array_add(suite->tasks, score);
        else if (place_of(score).role == RA_SUITE_TOTAL && !suite->total)
            suite->total = score;
    }
    if (suite->total) {
        g_ptr_array_set_size(suite->tasks, 0);
        g_ptr_array_extend(suite->tasks, group->tasks, NULL, NULL);
    }
    if (suite->tasks->len > 0) {
        add_suite(verdict, g_steal_pointer(&suite));
        return;
    }
    for (guint i = 0; i < suite->members->len; i++)
        add_lone_score(verdict, suite->members->pdata[i]);
}

static void add_group(RaVerdict *verdict, const Group *group)
{
    bool is_done[2][RA_BETTER_LOWER + 1] = {{false}};
    g_ptr_array_sort(group->judged, ra_aligned_compare_names);
    for (guint i = 0; i < group->judged->len; i++) {
        const RaAlignedQuantity *score = group->judged->pdata[i];
        bool *done = &is_done[ra_affects_decision(score)][score->info.better];
        if (!*done)
            add_suite_like(verdict, group, score);
        *done = true;
    }
}

static int compare_names(const void *left, const void *right)
{
    return g_strcmp0((*(RaSuite *const *)left)->name, (*(RaSuite *const *)right)->name);
}

void ra_gather_suites(RaVerdict *verdict)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) quantities = ra_verdict_arms_first(verdict);
    for (guint i = 0; i < quantities->len; i++) {
        RaAlignedQuantity *score = quantities->pdata[i];
        if (!is_compared_score(score))
            continue;
        bool is_judged = score->criteria.ignore != RA_YES && !is_judged_by_value(verdict, score);
        RaSuitePlace place = place_of(score);
        if (!place.name) {
            if (is_judged)
                add_lone_score(verdict, score);
            continue;
        }
        bool is_task = place.role == RA_SUITE_TASK;
        if (is_task && evidence_for(verdict, score) == RA_NO_EVIDENCE)
            continue;
        Group *group = find_group(groups, by_identity, score);
        if (is_task)
            g_ptr_array_add(group->tasks, score);
        if (is_judged)
            g_ptr_array_add(group->judged, score);
    }
    for (guint i = 0; i < groups->len; i++)
        add_group(verdict, groups->pdata[i]);
    g_ptr_array_sort(verdict->suites, compare_names);
}
