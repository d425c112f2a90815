#include "record/names/infer_kind.h"

#include "base/words.h"
#include "record/names/key_words.h"
#include "record/names/read_name.h"

#include <string.h>

RaKind ra_infer_kind(const char *key)
{
    return ra_name_meaning((const char *[]){key, NULL}).kind;
}

static bool is_time(RaKind kind)
{
    return kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME;
}

static bool is_amount_of_bytes(RaKind kind)
{
    return kind == RA_KIND_MEMORY || kind == RA_KIND_SIZE;
}

static bool are_alike(RaKind left, RaKind right)
{
    return left == right || (is_time(left) && is_time(right)) ||
           (is_amount_of_bytes(left) && is_amount_of_bytes(right));
}

/* The kind that a stated unit shows. A size repeats exactly and memory does not, so a unit such as
 * MB, which may be either, gets the more lenient of the two. */
static RaKind kind_of_unit(const char *unit)
{
    if (!unit)
        return RA_KIND_UNKNOWN;
    if (ra_name_in(unit, RA_NAMES_STATED_TIME_UNIT))
        return RA_KIND_LATENCY;
    const RaKeyWords *words = ra_key_words(unit);
    if (words->count == 1 && words->words[0].list == RA_NAMES_TERM_BYTE_UNIT)
        return RA_KIND_MEMORY;
    RaKind kind = ra_infer_kind(unit);
    return is_time(kind) || kind == RA_KIND_THROUGHPUT || kind == RA_KIND_SIZE ? kind
                                                                               : RA_KIND_UNKNOWN;
}

/* The file's unit outranks the name, so that "mmlu" in seconds is a time. */
static void set_kind(RaQuantityInfo *info, const RaMeaning *name)
{
    if (info->kind != RA_KIND_UNKNOWN) {
        info->kind_source =
            info->kind_source != RA_FROM_NOWHERE ? info->kind_source : RA_FROM_FORMAT;
        return;
    }
    RaKind of_unit = kind_of_unit(info->unit);
    info->kind =
        of_unit != RA_KIND_UNKNOWN && !are_alike(of_unit, name->kind) ? of_unit : name->kind;
    info->kind_source = of_unit != RA_KIND_UNKNOWN      ? RA_FROM_FILE
                        : info->kind != RA_KIND_UNKNOWN ? RA_FROM_NAME
                                                        : RA_FROM_NOWHERE;
}

static void set_better(RaQuantityInfo *info, RaBetter better, RaInfoSource source)
{
    info->better = better;
    info->better_source =
        better != RA_BETTER_UNKNOWN || source == RA_FROM_CONFLICT ? source : RA_FROM_NOWHERE;
}

static bool are_opposite(RaBetter left, RaBetter right)
{
    return left != RA_BETTER_UNKNOWN && right != RA_BETTER_UNKNOWN && left != right;
}

/* A stated kind has a usual direction. The name may refine it, as wer does for a score. */
static void set_direction_from_kind(RaQuantityInfo *info, const RaMeaning *name)
{
    RaBetter usual = ra_kind_traits(info->kind)->better;
    bool is_refined = name->better != RA_BETTER_UNKNOWN && name->better != usual &&
                      are_alike(info->kind, name->kind);
    /* A name such as "free" or "time_saved" turns round whatever it measures. */
    bool is_reversed =
        name->is_conflict && (info->kind == name->kind ||
                              (name->kind == RA_KIND_UNKNOWN && name->range == RA_RANGE_SIGNED));
    if (is_refined)
        set_better(info, name->better, RA_FROM_NAME);
    else if (are_opposite(usual, name->better) ? !name->is_weak : is_reversed)
        set_better(info, RA_BETTER_UNKNOWN, RA_FROM_CONFLICT);
    else
        set_better(info, usual, info->kind_source);
}

static void set_direction(RaQuantityInfo *info, const RaMeaning *name, bool has_stored_guess)
{
    bool is_cost_named_like_score = info->better == RA_BETTER_UNKNOWN &&
                                    name->better == RA_BETTER_HIGHER && info->unit &&
                                    ra_name_in(info->unit, RA_NAMES_STATED_COST_UNIT);
    if (info->better_source == RA_FROM_CONFLICT || is_cost_named_like_score ||
        (name->is_well_known && info->better_source != RA_FROM_POLICY &&
         are_opposite(info->better, name->better)))
        set_better(info, RA_BETTER_UNKNOWN, RA_FROM_CONFLICT);
    else if (info->better != RA_BETTER_UNKNOWN)
        set_better(info, info->better,
                   info->better_source != RA_FROM_NOWHERE ? info->better_source : RA_FROM_FORMAT);
    else if (info->kind != RA_KIND_UNKNOWN && info->kind_source != RA_FROM_NAME)
        set_direction_from_kind(info, name);
    else if (!has_stored_guess)
        set_better(info, name->better, name->is_conflict ? RA_FROM_CONFLICT : RA_FROM_NAME);
}

RaQuantityInfo ra_infer_info(const char *const *path, RaQuantityInfo stated)
{
    RaMeaning name = ra_name_meaning(path);
    RaQuantityInfo info = stated;
    set_kind(&info, &name);
    /* The runner stores its guess before a row or a model adds words to the name. */
    set_direction(&info, &name, stated.kind_source == RA_FROM_NAME);

    bool is_guess = info.kind_source == RA_FROM_NAME || info.kind == RA_KIND_UNKNOWN;
    bool fits_name = are_alike(info.kind, name.kind);
    /* How many samples a timing has often varies, so such a count has no expected class. */
    if (info.expected == RA_CLASS_UNKNOWN && !(is_guess && name.counts_samples))
        info.expected = ra_kind_traits(info.kind)->expected;
    info.range =
        fits_name || name.range == RA_RANGE_SIGNED ? name.range : ra_kind_traits(info.kind)->range;
    info.is_weak_hint = is_guess && info.kind != RA_KIND_UNKNOWN && name.is_weak;
    info.likely = info.better == RA_BETTER_UNKNOWN ? name.likely : RA_BETTER_UNKNOWN;
    info.doubt = info.better_source == RA_FROM_NAME && is_guess ? name.doubt : RA_NO_DOUBT;
    return info;
}

/* Whether a word names a metric, a benchmark or a unit, and so is no part of an arm's name. */
static bool names_metric(const char *word)
{
    RaWord term = ra_word_lookup(word);
    return term.class == RA_WORD_METRIC || term.class == RA_WORD_HINT ||
           term.class == RA_WORD_BENCHMARK || term.list == RA_NAMES_TERM_SHORT_TIME_UNIT;
}

static bool is_percentile(const char *word)
{
    return word[0] == 'p' && word[1] && word[1 + strspn(word + 1, "0123456789")] == '\0';
}

/* A word such as bf16 or int8, which starts with a letter and ends with a digit, probably names an
 * arm, unless it is a percentile or a known term. */
static bool looks_like_arm(const char *word)
{
    return g_ascii_isalpha(*word) && g_ascii_isdigit(word[strlen(word) - 1]) &&
           !is_percentile(word) && !names_metric(word);
}

static void append_without_arm(GString *family, const char *key, GHashTable *arm_words)
{
    g_auto(GStrv) words = ra_split_words(key);
    bool in_arm = false;
    for (char **word = words; *word; word++) {
        /* An arm's name continues through short words, as in iq3_k_xl, but stops at a unit. */
        bool continues = in_arm && strlen(*word) <= 2 && !names_metric(*word);
        in_arm = g_hash_table_contains(arm_words, *word) || continues ||
                 ((word > words || family->len > 0) && looks_like_arm(*word));
        if (!in_arm)
            g_string_append_printf(family, family->len > 0 ? "_%s" : "%s", *word);
    }
}

bool ra_family_needs_parent(const char *key, GHashTable *arm_words)
{
    return ra_name_in(key, RA_NAMES_STATISTIC) || is_percentile(key) ||
           g_hash_table_contains(arm_words, key) || g_ascii_isdigit(*key) ||
           (looks_like_arm(key) && !strchr(key, '_'));
}

char *ra_infer_family(const char *const *path, GHashTable *arm_words)
{
    guint depth = g_strv_length((char **)path);
    const char *key = path[depth - 1];
    GString *family = g_string_new(NULL);
    if (depth > 1 && ra_family_needs_parent(key, arm_words))
        append_without_arm(family, path[depth - 2], arm_words);
    append_without_arm(family, key, arm_words);
    if (family->len == 0)
        g_string_append(family, key);
    return g_string_free(family, FALSE);
}
