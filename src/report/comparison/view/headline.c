#include "report/comparison/view/headline.h"

#include "judge/compare/flags.h"
#include "judge/compare/quantity.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

enum { MIN_COLUMNS = 3, MAX_SWEEPS = 3, MAX_PLAIN_SPEEDS = 4 };

/* The kinds in the order of the columns, and how many of each to show. */
static const struct {
    RaKind kind;
    guint count;
} quotas[] = {
    {RA_KIND_SIZE, 1},
    {RA_KIND_DIVERGENCE, 1},
    {RA_KIND_PERPLEXITY, 1},
    {RA_KIND_SCORE, 5},
    {RA_KIND_THROUGHPUT, MAX_PLAIN_SPEEDS},
    {RA_KIND_LATENCY, 2},
    {RA_KIND_MEMORY, 1},
    {RA_KIND_ERRORS, 1},
};

static guint kind_position(const RaComparedQuantity *quantity)
{
    guint i = 0;
    while (i < G_N_ELEMENTS(quotas) && quotas[i].kind != quantity->info.kind)
        i++;
    return i;
}

static bool has(GPtrArray *list, const void *member)
{
    return g_ptr_array_find(list, member, NULL);
}

static void add_once(GPtrArray *list, const void *member)
{
    if (member && !has(list, member))
        g_ptr_array_add(list, (void *)member);
}

typedef enum { MEAN, MEDIAN, NO_STATISTIC, TAIL } Statistic;

static Statistic statistic_of(const RaComparedQuantity *quantity)
{
    const RaQuantity *measured = ra_first_measured(quantity);
    g_autofree char *metric = g_ascii_strdown(measured ? ra_key_metric(&measured->key) : "", -1);
    g_auto(GStrv) words = g_strsplit_set(metric, "_.- ", -1);
    for (char **word = words; *word; word++) {
        if (!ra_name_in(*word, RA_NAMES_SAMPLE_STATISTIC))
            continue;
        if (g_str_equal(*word, "median") || g_str_equal(*word, "p50"))
            return MEDIAN;
        return ra_name_in(*word, RA_NAMES_MAIN_VALUE) ? MEAN : TAIL;
    }
    return NO_STATISTIC;
}

static guint value_count(const RaComparison *comparison, const RaComparedQuantity *quantity)
{
    guint count = 0;
    for (guint system = 0; system < comparison->system_count; system++)
        count += !isnan(quantity->results[system].value);
    return count;
}

static bool varies(const RaComparison *comparison, const RaComparedQuantity *quantity)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (guint system = 0; system < comparison->system_count; system++) {
        lowest = fmin(lowest, quantity->results[system].value);
        highest = fmax(highest, quantity->results[system].value);
    }
    return highest > lowest;
}

/* Whether they are two statistics of one measurement, or two metrics of one task. */
static bool are_siblings(const RaComparedQuantity *quantity, const RaComparedQuantity *other)
{
    const RaQuantity *a = ra_first_measured(quantity);
    const RaQuantity *b = ra_first_measured(other);
    if (!a || !b || !a->key.path[1] || quantity->info.kind != other->info.kind ||
        (statistic_of(quantity) == NO_STATISTIC && isnan(a->stderr_)))
        return false;
    guint i = 0;
    while (a->key.path[i + 1] && b->key.path[i + 1] && g_str_equal(a->key.path[i], b->key.path[i]))
        i++;
    return !a->key.path[i + 1] && !b->key.path[i + 1];
}

/* Whether one is the other in another unit, such as tokens per minute. */
static bool repeats(const RaComparison *comparison, const RaComparedQuantity *quantity,
                    const RaComparedQuantity *other)
{
    if (quantity->info.kind != other->info.kind || quantity->info.kind == RA_KIND_SCORE)
        return false;
    double first = NAN;
    for (guint system = 0; system < comparison->system_count; system++) {
        double ratio = quantity->results[system].value / other->results[system].value;
        first = isnan(first) ? ratio : first;
        if (fabs(ratio / first - 1) > 1e-6)
            return false;
    }
    return !isnan(first);
}

typedef struct {
    const RaComparedQuantity *quantity;
    guint penalty;
    guint wins;
} Candidate;

/* Of two scores, the one that tells more systems apart says more. Otherwise a short name is usually
 * the plain result, and a long one a variant of it. */
static int by_penalty(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    if (a->penalty != b->penalty)
        return (int)a->penalty - (int)b->penalty;
    if (a->wins != b->wins)
        return (int)b->wins - (int)a->wins;
    return (int)strlen(a->quantity->short_name) - (int)strlen(b->quantity->short_name);
}

static bool has_interval(const RaComparison *comparison, const RaComparedQuantity *quantity)
{
    for (guint system = 0; system < comparison->system_count; system++)
        if (!isnan(quantity->results[system].interval.low))
            return true;
    return false;
}

/* The quantities that could be columns, the most telling first. A sweep stands for its last step.
 */
static GArray *list_candidates(const RaHeadline *headline)
{
    const RaComparison *comparison = headline->comparison;
    g_autoptr(GHashTable) early_steps = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < headline->all_sweeps->len; i++) {
        const RaSweep *sweep = headline->all_sweeps->pdata[i];
        for (guint step = 0; step + 1 < sweep->steps->len; step++)
            g_hash_table_add(early_steps, (void *)ra_sweep_step(sweep, step).quantity);
    }
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < comparison->quantities->len; i++) {
        const RaComparedQuantity *quantity = comparison->quantities->pdata[i];
        if (g_hash_table_contains(early_steps, quantity))
            continue;
        const RaQuantity *measured = ra_first_measured(quantity);
        guint penalty = 2 * value_count(comparison, quantity) <= comparison->system_count;
        penalty = 2 * penalty + (measured && measured->is_incidental);
        penalty = 2 * penalty + (quantity->role == RA_COMPARED_PART);
        penalty = 2 * penalty + !quantity->parts;
        penalty = 2 * penalty + quantity->info.is_weak_hint;
        penalty = 4 * penalty + statistic_of(quantity);
        penalty = 2 * penalty + !has_interval(comparison, quantity);
        guint wins = quantity->info.kind == RA_KIND_SCORE ? quantity->wins->len : 0;
        g_array_append_val(candidates, ((Candidate){quantity, penalty, wins}));
    }
    g_array_sort(candidates, by_penalty);
    return candidates;
}

/* A mean of speeds earns a column only where the speeds themselves are too many. */
static bool has_many_speeds(const RaComparison *comparison)
{
    guint count = 0;
    for (guint i = 0; i < comparison->quantities->len; i++) {
        const RaComparedQuantity *quantity = comparison->quantities->pdata[i];
        count += quantity->role == RA_COMPARED_GEOMEAN ? quantity->parts->len : 0;
    }
    return count > MAX_PLAIN_SPEEDS;
}

static bool is_telling(const RaHeadline *headline, const RaComparedQuantity *quantity)
{
    const RaComparison *comparison = headline->comparison;
    const RaQuantity *measured = ra_first_measured(quantity);
    bool is_quality =
        quantity->info.kind == RA_KIND_SCORE || quantity->info.kind == RA_KIND_PERPLEXITY;
    bool ranks = quantity->info.better != RA_BETTER_UNKNOWN && varies(comparison, quantity);
    if (!(is_quality || ranks) ||
        (measured && measured->is_incidental && quantity->info.kind != RA_KIND_THROUGHPUT) ||
        (quantity->role == RA_COMPARED_GEOMEAN && !has_many_speeds(comparison)))
        return false;
    for (guint i = 0; i < headline->quantities->len; i++)
        if (repeats(comparison, quantity, headline->quantities->pdata[i]) ||
            are_siblings(quantity, headline->quantities->pdata[i]))
            return false;
    /* With many tasks, a column for some of them would be arbitrary. */
    return quantity->role != RA_COMPARED_PART || comparison->quantities->len <= 4 * MIN_COLUMNS;
}

static int by_kind(const void *left, const void *right)
{
    const RaComparedQuantity *a = *(RaComparedQuantity *const *)left;
    const RaComparedQuantity *b = *(RaComparedQuantity *const *)right;
    if (kind_position(a) != kind_position(b))
        return (int)kind_position(a) - (int)kind_position(b);
    return !a->parts != !b->parts ? !a->parts - !b->parts : strcmp(a->name, b->name);
}

static void choose_quantities(RaHeadline *headline)
{
    GPtrArray *chosen = headline->quantities;
    guint counts[G_N_ELEMENTS(quotas) + 1] = {0};
    for (guint i = 0; i < headline->named->len; i++) {
        g_ptr_array_add(chosen, headline->named->pdata[i]);
        counts[kind_position(headline->named->pdata[i])]++;
    }
    g_autoptr(GArray) candidates = list_candidates(headline);
    for (guint i = 0; i < candidates->len; i++) {
        const RaComparedQuantity *quantity = g_array_index(candidates, Candidate, i).quantity;
        guint kind = kind_position(quantity);
        if (kind < G_N_ELEMENTS(quotas) && counts[kind] < quotas[kind].count &&
            !has(chosen, quantity) && is_telling(headline, quantity)) {
            add_once(chosen, quantity);
            counts[kind]++;
        }
    }
    /* With so few, there is room for quantities of other kinds. */
    for (guint i = 0; i < candidates->len && chosen->len < MIN_COLUMNS; i++)
        if (is_telling(headline, g_array_index(candidates, Candidate, i).quantity))
            add_once(chosen, g_array_index(candidates, Candidate, i).quantity);
    bool is_empty = chosen->len == 0;
    for (guint i = 0; is_empty && i < MIN(candidates->len, 2 * MIN_COLUMNS); i++)
        add_once(chosen, g_array_index(candidates, Candidate, i).quantity);
    g_ptr_array_sort(chosen, by_kind);
}

static void find_named(RaHeadline *headline)
{
    const RaComparison *comparison = headline->comparison;
    add_once(headline->named, comparison->best_in);
    add_once(headline->named, comparison->plot[0]);
    add_once(headline->named, comparison->plot[1]);
    for (guint i = 0; i < comparison->requirements->len && !comparison->shares_nothing; i++) {
        const char *glob = g_array_index(comparison->requirements, RaRequirement, i).glob;
        g_autoptr(GPtrArray) matches = ra_match_quantities(comparison, "require", glob, NULL);
        for (guint j = 0; matches && j < matches->len; j++)
            add_once(headline->named, matches->pdata[j]);
    }
}

/* The first ranked quantity of the first kind that has one. `kinds` ends with RA_KIND_UNKNOWN. */
static const RaComparedQuantity *first_of(const RaHeadline *headline, const GPtrArray *quantities,
                                          const RaKind *kinds)
{
    for (; *kinds != RA_KIND_UNKNOWN; kinds++) {
        for (guint i = 0; i < quantities->len; i++) {
            const RaComparedQuantity *quantity = quantities->pdata[i];
            if (quantity->info.kind == *kinds && quantity->info.better != RA_BETTER_UNKNOWN &&
                value_count(headline->comparison, quantity) >= 2)
                return quantity;
        }
    }
    return NULL;
}

/* A suite's summary, unless a score outside it tells more systems apart. */
static const RaComparedQuantity *clearest_score(const RaHeadline *headline,
                                                const RaComparedQuantity *score)
{
    for (guint i = 0; i < headline->quantities->len; i++) {
        const RaComparedQuantity *other = headline->quantities->pdata[i];
        if (other->info.kind == RA_KIND_SCORE && other->role == RA_COMPARED_ALONE &&
            other->wins->len > score->wins->len)
            score = other;
    }
    return score;
}

static const RaComparedQuantity *find_quality(const RaHeadline *headline)
{
    static const RaKind kinds[] = {RA_KIND_DIVERGENCE, RA_KIND_PERPLEXITY, RA_KIND_SCORE, 0};
    const RaComparedQuantity *named = first_of(headline, headline->named, kinds);
    const RaComparedQuantity *any = first_of(headline, headline->quantities, kinds);
    const RaComparedQuantity *score = first_of(headline, headline->quantities, kinds + 2);
    /* A whole suite says more than one perplexity. */
    bool prefers_suite = score && score->parts && any->info.kind == RA_KIND_PERPLEXITY;
    if (named)
        return named;
    return score && (prefers_suite || score == any) ? clearest_score(headline, score) : any;
}

static void choose_lead(RaHeadline *headline)
{
    static const RaKind costs[] = {RA_KIND_SIZE, RA_KIND_THROUGHPUT, RA_KIND_LATENCY,
                                   RA_KIND_MEMORY, 0};
    const RaComparison *comparison = headline->comparison;
    const RaComparedQuantity *quality = find_quality(headline);
    const RaComparedQuantity *lead =
        quality ? quality : first_of(headline, headline->quantities, costs + 1);
    for (guint i = 0; !lead && i < headline->quantities->len; i++) {
        const RaComparedQuantity *quantity = headline->quantities->pdata[i];
        if (quantity->info.better != RA_BETTER_UNKNOWN && value_count(comparison, quantity) >= 2)
            lead = quantity;
    }
    headline->lead = lead;
    const RaComparedQuantity *cost = first_of(headline, headline->named, costs);
    if (!cost || cost == lead)
        cost = first_of(headline, headline->quantities, costs);
    if (cost == lead)
        cost = first_of(headline, headline->quantities, costs + 2);
    /* Without a quality, a sweep's curves say more than one of its steps does. */
    bool is_useful = lead && cost && cost != lead && (quality || headline->sweeps->len == 0);
    if (comparison->plot[0] || is_useful) {
        headline->trade_off[0] = comparison->plot[0] ? comparison->plot[0] : cost;
        headline->trade_off[1] = comparison->plot[0] ? comparison->plot[1] : lead;
    }
}

static void choose_sweeps(RaHeadline *headline)
{
    for (guint i = 0; i < headline->quantities->len && headline->sweeps->len < MAX_SWEEPS; i++) {
        const RaComparedQuantity *quantity = headline->quantities->pdata[i];
        if (quantity->role == RA_COMPARED_GEOMEAN)
            quantity = quantity->parts->pdata[0];
        add_once(headline->sweeps, ra_sweep_of(headline->all_sweeps, quantity));
    }
}

static int best_first(const void *left, const void *right, void *data)
{
    const RaComparedQuantity *quantity = data;
    double first = quantity->results[*(const guint *)left].value;
    double second = quantity->results[*(const guint *)right].value;
    if (isnan(first) || isnan(second))
        return !!isnan(first) - !!isnan(second);
    return ra_is_better(quantity, second, first) - ra_is_better(quantity, first, second);
}

guint *ra_order_by(const RaComparison *comparison, const RaComparedQuantity *quantity)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint system = 0; system < comparison->system_count; system++)
        g_array_append_val(order, system);
    if (quantity)
        g_array_sort_with_data(order, best_first, (void *)quantity);
    return (guint *)(void *)g_array_free(order, FALSE);
}

/* A ladder is read from its largest model down, and anything else from the best down. */
static guint *order_systems(const RaHeadline *headline)
{
    const RaComparedQuantity *size =
        first_of(headline, headline->quantities, (RaKind[]){RA_KIND_SIZE, RA_KIND_UNKNOWN});
    if (!size)
        return ra_order_by(headline->comparison, headline->lead);
    RaComparedQuantity reversed = *size;
    reversed.info.better = RA_BETTER_HIGHER;
    return ra_order_by(headline->comparison, &reversed);
}

RaHeadline *ra_headline_new(const RaComparison *comparison)
{
    RaHeadline *headline = g_new(RaHeadline, 1);
    *headline = (RaHeadline){.comparison = comparison,
                             .quantities = g_ptr_array_new(),
                             .named = g_ptr_array_new(),
                             .sweeps = g_ptr_array_new(),
                             .all_sweeps = ra_find_sweeps(comparison)};
    find_named(headline);
    choose_quantities(headline);
    choose_sweeps(headline);
    choose_lead(headline);
    headline->order = order_systems(headline);
    return headline;
}

void ra_headline_free(RaHeadline *headline)
{
    g_ptr_array_unref(headline->quantities);
    g_ptr_array_unref(headline->named);
    g_ptr_array_unref(headline->sweeps);
    g_ptr_array_unref(headline->all_sweeps);
    g_free(headline->order);
    g_free(headline);
}
