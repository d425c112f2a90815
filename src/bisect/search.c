#include "bisect/search.h"

#include "base/number.h"
#include "bisect/focus.h"

#include <math.h>

enum {
    MAX_UNDECIDED = 4, /* each takes all the rounds, and more commits are unlikely to do better */
    MAX_ATTEMPTS = 2,
};

typedef struct {
    RaBisection *bisection;
    const RaRepository *repository;
    RaStepRunner *run_step;
    void *data;
    GHashTable *skipped; /* commit -> its RaStep, which was neither good nor bad */
    guint undecided_count;
} Search;

/* A stretch of history with a good end and a bad end, and what is known of the commits between. */
typedef struct {
    const RaStep *ends;
    GPtrArray *good; /* RaStep, in the order in which they were taken */
    GPtrArray *bad;
} Stretch;

static void clear_stretch(Stretch *stretch)
{
    g_ptr_array_unref(stretch->good);
    g_ptr_array_unref(stretch->bad);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stretch, clear_stretch)

typedef struct {
    const RaStep *confirmation; /* or NULL, and then the answer is a range */
    GPtrArray *candidates;
    RaRangeCause range_cause;
} Answer;

static void clear_answer(Answer *answer)
{
    g_clear_pointer(&answer->candidates, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, clear_answer)

static const char *last_head(const GPtrArray *steps, const char *if_none)
{
    return steps->len > 0 ? ((const RaStep *)steps->pdata[steps->len - 1])->head : if_none;
}

static const char *first_known_bad(const Stretch *stretch)
{
    return last_head(stretch->bad, stretch->ends->head);
}

static GPtrArray *list_candidates(const Search *search, const Stretch *stretch, RaCommitOrder order,
                                  GError **error)
{
    g_autoptr(GPtrArray) good = g_ptr_array_new();
    g_ptr_array_add(good, stretch->ends->base);
    for (guint i = 0; i < stretch->good->len; i++)
        g_ptr_array_add(good, ((RaStep *)stretch->good->pdata[i])->head);
    return ra_repository_list(search->repository, first_known_bad(stretch), good, order, error);
}

static const RaStep *take_step(Search *search, RaStepKind kind, const char *base, const char *head,
                               double threshold, GError **error)
{
    RaStep *step = ra_bisection_add_step(search->bisection, kind, base, head);
    step->threshold = threshold;
    return search->run_step(step, search->data, error) ? step : NULL;
}

/* A commit is like one end or the other, and that takes far fewer rounds to tell than whether it is
 * within the tolerance. An estimate that stopped a gate early tends to be too large, so the
 * threshold is half the mean of the estimate and its lower bound. */
static double search_threshold(const Search *search, const RaStep *ends)
{
    const RaAlignedQuantity *followed = search->bisection->followed;
    if (!ra_is_followed_over_rounds(followed) || !isfinite(ends->change))
        return NAN;
    double size = fabs(ends->change);
    double lower_bound = fmax(ends->change > 0 ? ends->interval.low : -ends->interval.high, 0);
    return ra_number_round(
        fmax((size + lower_bound) / 4, fmin(followed->criteria.relative, size / 2)), 2);
}

/* Commits that do not build come in stretches, so each skip in a row doubles the distance from the
 * middle. Returns NULL if no commit is left to try. */
static const char *choose_commit(const Search *search, const GPtrArray *middle_first,
                                 const char *bad, guint skips_in_a_row)
{
    g_autoptr(GPtrArray) untried = g_ptr_array_new();
    for (guint i = 0; i < middle_first->len; i++)
        if (!g_str_equal(middle_first->pdata[i], bad) &&
            !g_hash_table_contains(search->skipped, middle_first->pdata[i]))
            g_ptr_array_add(untried, middle_first->pdata[i]);
    guint distance = (1U << MIN(skips_in_a_row, 30U)) - 1;
    return untried->len > 0 ? untried->pdata[MIN(distance, untried->len / 2)] : NULL;
}

static bool narrow(Search *search, Stretch *stretch, GError **error)
{
    double threshold = search_threshold(search, stretch->ends);
    for (guint skips_in_a_row = 0; search->undecided_count < MAX_UNDECIDED;) {
        g_autoptr(GPtrArray) commits = list_candidates(search, stretch, RA_MIDDLE_FIRST, error);
        const char *commit =
            commits ? choose_commit(search, commits, first_known_bad(stretch), skips_in_a_row)
                    : NULL;
        if (!commit)
            return commits;
        const RaStep *step =
            take_step(search, RA_STEP_SEARCH, stretch->ends->base, commit, threshold, error);
        if (!step)
            return false;
        bool is_decided = step->outcome == RA_STEP_GOOD || step->outcome == RA_STEP_BAD;
        if (is_decided)
            g_ptr_array_add(step->outcome == RA_STEP_GOOD ? stretch->good : stretch->bad,
                            (void *)step);
        else
            g_hash_table_insert(search->skipped, step->head, (void *)step);
        skips_in_a_row = is_decided ? 0 : skips_in_a_row + 1;
        search->undecided_count += step->outcome == RA_STEP_UNDECIDED;
    }
    return true;
}

static RaRangeCause cause_of_range(const Search *search, const GPtrArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++) {
        const RaStep *step = g_hash_table_lookup(search->skipped, candidates->pdata[i]);
        if (step && step->outcome == RA_STEP_UNDECIDED)
            return RA_RANGE_UNDECIDED;
    }
    return search->undecided_count >= MAX_UNDECIDED ? RA_RANGE_UNDECIDED : RA_RANGE_SKIPPED;
}

/* The first parent that comes after the good end, or the first that does not. NULL if there is
 * none. The caller frees it. */
static char *find_parent(const Search *search, const char *commit, const char *good,
                         bool comes_after)
{
    g_auto(GStrv) parents = ra_repository_parents(search->repository, commit);
    for (char **parent = parents; *parent; parent++)
        if (ra_repository_is_ancestor(search->repository, good, *parent) == comes_after)
            return g_strdup(*parent);
    return NULL;
}

/* Measures afresh across the candidates: one commit against its parent, or a range against the last
 * good commit. A deterministic result needs no allowance for noise, so any worsening confirms it.
 */
static const RaStep *confirm(Search *search, const Stretch *stretch, bool is_one_commit,
                             GError **error)
{
    const char *bad = first_known_bad(stretch);
    g_autofree char *parent =
        is_one_commit ? find_parent(search, bad, stretch->ends->base, true) : NULL;
    const char *base = parent ? parent : last_head(stretch->good, stretch->ends->base);
    if (g_str_equal(base, stretch->ends->base) && g_str_equal(bad, stretch->ends->head))
        return stretch->ends;
    const RaAlignedQuantity *followed = search->bisection->followed;
    bool is_exact = followed && followed->class == RA_CLASS_DETERMINISTIC && !followed->suite;
    return take_step(search, RA_STEP_CONFIRM, base, bad, is_exact ? 0 : NAN, error);
}

static void forget_last(GPtrArray *steps)
{
    if (steps->len > 0)
        g_ptr_array_set_size(steps, (int)steps->len - 1);
}

/* One wrong step leaves the search beside the wrong commit, as the last good or the last bad step.
 * So if the answer is not confirmed, those two are taken again. */
static bool search_stretch(Search *search, const RaStep *ends, Answer *answer, GError **error)
{
    g_auto(Stretch) stretch = {ends, g_ptr_array_new(), g_ptr_array_new()};
    for (guint attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        clear_answer(answer);
        if (!narrow(search, &stretch, error) ||
            !(answer->candidates = list_candidates(search, &stretch, RA_OLDEST_FIRST, error)))
            return false;
        bool is_one_commit = answer->candidates->len == 1;
        const RaStep *step = confirm(search, &stretch, is_one_commit, error);
        if (!step)
            return false;
        if (step->outcome == RA_STEP_BAD && is_one_commit) {
            answer->confirmation = step;
            return true;
        }
        if (step->outcome != RA_STEP_GOOD && step->outcome != RA_STEP_UNDECIDED) {
            answer->range_cause = cause_of_range(search, answer->candidates);
            return true;
        }
        forget_last(stretch.good);
        forget_last(stretch.bad);
    }
    clear_answer(answer);
    g_ptr_array_set_size(stretch.good, 0);
    g_ptr_array_set_size(stretch.bad, 0);
    answer->range_cause = RA_RANGE_UNCONFIRMED;
    answer->candidates = list_candidates(search, &stretch, RA_OLDEST_FIRST, error);
    return answer->candidates;
}

/* A branch that left before the good end lacks whatever improved since, so the search leaves it
 * out. If its merge is the answer, the branch is searched against its own start. */
static bool search_branch(Search *search, const char *good, Answer *answer, GError **error)
{
    const RaStep *merge = answer->confirmation;
    g_autofree char *tip = merge ? find_parent(search, merge->head, good, false) : NULL;
    g_autofree char *start =
        tip ? ra_repository_merge_base(search->repository, merge->base, tip) : NULL;
    if (!start || g_str_equal(start, tip))
        return true;
    const RaStep *step = take_step(search, RA_STEP_BRANCH, start, tip, NAN, error);
    if (!step || step->outcome != RA_STEP_BAD)
        return step;
    g_auto(Answer) inner = {0};
    if (!search_stretch(search, step, &inner, error) ||
        !search_branch(search, start, &inner, error))
        return false;
    if (inner.confirmation) {
        clear_answer(answer);
        *answer = (Answer){inner.confirmation, g_steal_pointer(&inner.candidates), RA_NO_RANGE};
    }
    return true;
}

/* The threshold lets a smaller, earlier change through. Sets *earlier to a step that shows one. */
static bool look_for_earlier_change(Search *search, const RaStep *ends, const RaStep *confirmation,
                                    const RaStep **earlier, GError **error)
{
    *earlier = NULL;
    if (!confirmation || !ra_is_followed_over_rounds(search->bisection->followed) ||
        g_str_equal(confirmation->base, ends->base))
        return true;
    const RaStep *step =
        take_step(search, RA_STEP_EARLIER, ends->base, confirmation->base, NAN, error);
    *earlier = step && step->outcome == RA_STEP_BAD ? step : NULL;
    return step;
}

static void accept_answer(RaBisection *bisection, Answer *answer)
{
    if (bisection->confirmation)
        g_ptr_array_insert(bisection->later, 0, (void *)bisection->confirmation);
    g_ptr_array_unref(bisection->candidates);
    bisection->candidates = g_steal_pointer(&answer->candidates);
    bisection->confirmation = answer->confirmation;
    bisection->range_cause = answer->range_cause;
}

bool ra_bisect(RaBisection *bisection, const RaRepository *repository, RaStepRunner *run_step,
               void *data, GError **error)
{
    g_autoptr(GHashTable) skipped = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {bisection, repository, run_step, data, skipped, 0};
    for (const RaStep *ends = bisection->steps->pdata[0]; ends;) {
        g_auto(Answer) answer = {0};
        if (!search_stretch(&search, ends, &answer, error))
            return false;
        /* An earlier change that is too small to place does not displace a confirmed commit. */
        if (bisection->confirmation && !answer.confirmation &&
            answer.range_cause != RA_RANGE_SKIPPED) {
            bisection->creep = ends;
            return true;
        }
        const RaStep *on_main_line = answer.confirmation;
        if (!search_branch(&search, ends->base, &answer, error))
            return false;
        accept_answer(bisection, &answer);
        if (!look_for_earlier_change(&search, ends, on_main_line, &ends, error))
            return false;
    }
    return true;
}
