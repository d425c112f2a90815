/* A delta or ratio row compares two arms. Its siblings are the rows whose names have something
 * else in place of the word: load_time_delta_ms has load_time_A_ms and load_time_B_ms. Which is the
 * reference follows from the figures, unless the policy or the record says. */
#include "judge/modes/steps.h"

#include "judge/phrase.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIBLINGS = 32 }; /* among more, some pair would fit by chance */

/* A delta or ratio row, with the part of its name that the arms replace. */
typedef struct {
    RaAlignedQuantity *row;
    RaDerivation derivation;
    size_t start;
    size_t end;
    GPtrArray *siblings; /* RaAlignedQuantity */
    bool is_stated;      /* by the record: the siblings are the candidate and the reference */
} Derived;

static bool is_boundary(char c)
{
    return c == '\0' || strchr("_.[]=,", c);
}

static bool find_word(RaAlignedQuantity *row, Derived *derived)
{
    static const struct {
        const char *word;
        RaDerivation derivation;
    } words[] = {
        {"delta", RA_DELTA}, {"diff", RA_DELTA}, {"ratio", RA_RATIO}, {"speedup", RA_RATIO}};
    *derived = (Derived){.row = row};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        for (const char *at = row->name; (at = strstr(at, words[i].word)); at++) {
            size_t start = (size_t)(at - row->name);
            size_t end = start + strlen(words[i].word);
            if ((start == 0 || is_boundary(at[-1])) && is_boundary(row->name[end]) &&
                end > derived->end)
                *derived = (Derived){row, words[i].derivation, start, end, NULL, false};
        }
    }
    return derived->end > 0;
}

/* What precedes the word, to what follows it, to the rows that have both. */
typedef GHashTable Patterns;

static GPtrArray *add_pattern(Patterns *patterns, const Derived *derived)
{
    g_autofree char *prefix = g_strndup(derived->row->name, derived->start);
    GHashTable *suffixes = g_hash_table_lookup(patterns, prefix);
    if (!suffixes) {
        suffixes =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
        g_hash_table_insert(patterns, g_steal_pointer(&prefix), suffixes);
    }
    const char *suffix = derived->row->name + derived->end;
    if (!g_hash_table_contains(suffixes, suffix))
        g_hash_table_insert(suffixes, (char *)suffix, g_ptr_array_new());
    return g_hash_table_lookup(suffixes, suffix);
}

static void join_patterns(Patterns *patterns, RaAlignedQuantity *row)
{
    g_autoptr(GString) prefix = g_string_new(NULL);
    for (const char *start = row->name; *start; g_string_append_c(prefix, *start++)) {
        bool starts_word = start == row->name || is_boundary(start[-1]);
        GHashTable *suffixes = starts_word ? g_hash_table_lookup(patterns, prefix->str) : NULL;
        for (const char *last = start; suffixes && *last; last++) {
            GPtrArray *siblings =
                is_boundary(last[1]) ? g_hash_table_lookup(suffixes, last + 1) : NULL;
            if (siblings)
                g_ptr_array_add(siblings, row);
        }
    }
}

/* How far the recorded figure is from what the arms give, where 1 is as far as is plausible. A
 * figure that was taken round by round need not equal that of the means. */
static double misfit(RaDerivation derivation, double recorded, double candidate, double reference)
{
    if (derivation == RA_RATIO)
        return fabs(log(candidate / reference / recorded)) / 0.15;
    double error = fabs(candidate - reference - recorded);
    return error == 0 ? 0 : error / fmax(0.25 * fabs(recorded), 0.02 * fabs(reference));
}

/* The first run that has all three rows decides, and the others only break ties. */
static double pair_misfit(const RaVerdict *verdict, const Derived *derived,
                          const RaAlignedQuantity *candidate, const RaAlignedQuantity *reference)
{
    double total = NAN;
    for (guint run = 0; run < verdict->run_count; run++) {
        if (!derived->row->in_run[run] || !candidate->in_run[run] || !reference->in_run[run])
            continue;
        double here = misfit(derived->derivation, derived->row->in_run[run]->value,
                             candidate->in_run[run]->value, reference->in_run[run]->value);
        total = isnan(total) ? here : total + 1e-9 * fmin(here, 1e3);
    }
    return isnan(total) ? INFINITY : total;
}

/* Whether the policy's "reference" is this row's name, or words in the part that varies. */
static bool is_named(const Derived *derived, const RaAlignedQuantity *sibling)
{
    const char *wanted = derived->row->criteria.reference;
    size_t length =
        strlen(sibling->name) - derived->start - strlen(derived->row->name + derived->end);
    g_autofree char *part = g_strdup_printf("_%.*s_", (int)length, sibling->name + derived->start);
    g_autofree char *words = g_strdup_printf("_%s_", wanted);
    return g_str_equal(sibling->name, wanted) ||
           strstr(g_strdelimit(part, ".=", '_'), g_strdelimit(words, ".=", '_'));
}

/* What is left of `name` without the whole words that it shares with `other` at either end. */
static const char *label(const RaVerdict *verdict, const Derived *derived, const char *name,
                         const char *other)
{
    size_t start = derived->start;
    for (size_t i = start; name[i] && name[i] == other[i]; i++)
        if (is_boundary(name[i]))
            start = i + 1;
    size_t end = strlen(name);
    for (size_t i = end, j = strlen(other);
         i > start + 1 && j > start + 1 && name[--i] == other[--j];)
        if (is_boundary(name[i]))
            end = i;
    return ra_verdict_printf(verdict, "%.*s", (int)(end - start), name + start);
}

static bool choose_arms(const RaVerdict *verdict, const Derived *derived)
{
    const GPtrArray *siblings = derived->siblings;
    bool is_declared = derived->row->criteria.reference != NULL;
    RaArms arms = {0};
    double best = is_declared || derived->is_stated ? G_MAXDOUBLE : 1;
    for (guint i = 0; i < siblings->len && siblings->len <= MOST_SIBLINGS; i++) {
        const RaAlignedQuantity *reference = siblings->pdata[i];
        if (is_declared ? !is_named(derived, reference) : derived->is_stated && i == 0)
            continue;
        for (guint j = 0; j < siblings->len; j++) {
            const RaAlignedQuantity *candidate = siblings->pdata[j];
            double fit = pair_misfit(verdict, derived, candidate, reference);
            double reversed_fit =
                is_declared ? pair_misfit(verdict, derived, reference, candidate) : INFINITY;
            if (i == j || !(fmin(fit, reversed_fit) < best))
                continue;
            best = fmin(fit, reversed_fit);
            arms = (RaArms){.derivation = derived->derivation,
                            .candidate = candidate,
                            .reference = reference,
                            .is_reversed = reversed_fit < fit};
        }
    }
    if (!arms.derivation || arms.candidate->usable_count == 0 || arms.reference->usable_count == 0)
        return false;
    arms.candidate_label = label(verdict, derived, arms.candidate->name, arms.reference->name);
    arms.reference_label = label(verdict, derived, arms.reference->name, arms.candidate->name);
    arms.is_speedup = g_str_has_prefix(derived->row->name + derived->start, "speedup");
    derived->row->arms = arms;
    return true;
}

static const RaOrigin *stated_origin(const RaAlignedQuantity *row)
{
    return row->usable_count > 0 ? row->usable[0]->origin : NULL;
}

static bool take_origin(RaAlignedQuantity *row, Derived *derived)
{
    const RaOrigin *origin = stated_origin(row);
    if (origin)
        *derived = (Derived){row, origin->derivation, 0, strlen(row->name), NULL, true};
    return origin;
}

/* `ordinary` is sorted by name. */
static GPtrArray *stated_siblings(const RaOrigin *origin, const GPtrArray *ordinary)
{
    GPtrArray *siblings = g_ptr_array_new();
    for (int i = 0; i < 2 && ordinary->len > 0; i++) {
        const RaAlignedQuantity *wanted =
            &(RaAlignedQuantity){.name = i ? origin->reference : origin->candidate};
        void **found =
            bsearch(&wanted, ordinary->pdata, ordinary->len, sizeof(void *), ra_aligned_order);
        if (found)
            g_ptr_array_add(siblings, *found);
    }
    return siblings;
}

/* Sorts `rows` into those that are derived and those that may be arms. */
static void sort_out(const GPtrArray *rows, GArray *derived_rows, GPtrArray *ordinary)
{
    for (guint i = 0; i < rows->len; i++) {
        Derived derived;
        if (take_origin(rows->pdata[i], &derived) || find_word(rows->pdata[i], &derived))
            g_array_append_val(derived_rows, derived);
        else
            g_ptr_array_add(ordinary, rows->pdata[i]);
    }
}

void ra_find_arms(RaVerdict *verdict)
{
    g_autoptr(GArray) derived_rows = g_array_new(FALSE, FALSE, sizeof(Derived));
    g_autoptr(GPtrArray) ordinary = g_ptr_array_new();
    sort_out(verdict->rows, derived_rows, ordinary);
    if (derived_rows->len == 0)
        return;
    guint judged_count = derived_rows->len;
    sort_out(verdict->ignored, derived_rows, ordinary);

    g_autoptr(GHashTable) patterns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_sort(ordinary, ra_aligned_order);
    for (guint i = 0; i < judged_count; i++) {
        Derived *derived = &g_array_index(derived_rows, Derived, i);
        derived->siblings = derived->is_stated
                                ? stated_siblings(stated_origin(derived->row), ordinary)
                                : add_pattern(patterns, derived);
        if (derived->is_stated)
            g_ptr_array_add(pairs, derived->siblings);
    }
    for (guint i = 0; i < ordinary->len; i++)
        join_patterns(patterns, ordinary->pdata[i]);

    g_autoptr(GPtrArray) unresolved = g_ptr_array_new();
    for (guint i = 0; i < judged_count; i++) {
        const Derived *derived = &g_array_index(derived_rows, Derived, i);
        if (!choose_arms(verdict, derived) && derived->row->criteria.reference &&
            derived->siblings->len > 0)
            g_ptr_array_add(unresolved, derived->row);
    }
    if (unresolved->len > 0)
        ra_verdict_add_finding(
            verdict, "reference_not_found", RA_PASS, unresolved,
            "The reference arm that the policy names is not among the siblings of %s, "
            "so each is scaled by its own first value.",
            ra_phrase_rows(verdict, unresolved));
}
