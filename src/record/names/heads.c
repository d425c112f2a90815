#include "record/names/heads.h"

static RaMeaning meaning_of(const RaWord *word)
{
    return (RaMeaning){.kind = word->kind, .better = word->better, .range = word->range};
}

static void set_head(RaNameReader *reader, const RaWord *word, RaMeaning meaning)
{
    reader->meaning = meaning;
    reader->head = *word;
    reader->has_gap = reader->is_loose = reader->has_unit = reader->has_form = false;
    reader->key.has_head = true;
    if (reader->key.previous == RA_WORD_NEGATION)
        ra_meaning_set_conflict(&reader->meaning);
}

/* A generic word, as in toxicity.score, shows that the word before it is the head. */
static void confirm_head(RaNameReader *reader)
{
    reader->has_form = reader->key.has_head = true;
}

static bool head_is_metric(const RaNameReader *reader)
{
    RaWordClass head = reader->head.class;
    return head == RA_WORD_METRIC || head == RA_WORD_EVERYDAY || head == RA_WORD_TIME_UNIT ||
           head == RA_WORD_PER_TIME;
}

/* Whether the word being read directly follows something good or bad, in this key or the last. */
static bool follows_quality(const RaNameReader *reader)
{
    return !reader->has_gap &&
           (reader->head.class == RA_WORD_QUALITY || reader->head.class == RA_WORD_FAILURE);
}

static bool contradicts_head(const RaNameReader *reader, RaBetter better)
{
    return reader->meaning.better && better != reader->meaning.better;
}

static bool is_generic(RaWordClass class)
{
    return class == RA_WORD_SCORE || class == RA_WORD_SHARE || class == RA_WORD_COUNT;
}

/* time_qa_accuracy is an accuracy and accuracy_eval_time is a time, but in tps_low_latency or
 * accuracy.memory either word could be the head. */
static void read_metric(RaNameReader *reader, const RaWord *word)
{
    RaKeyState *key = &reader->key;
    bool is_everyday = word->class == RA_WORD_EVERYDAY;
    bool has_rival = (reader->head.class == RA_WORD_METRIC || reader->has_unit ||
                      reader->head.class == RA_WORD_SCORE) &&
                     (key->has_head || is_everyday) && contradicts_head(reader, word->better);
    bool is_cost_of_scoring = reader->meaning.kind == RA_KIND_SCORE &&
                              ra_kind_is_resource(word->kind) &&
                              (!is_everyday || key->previous == RA_WORD_STAGE);
    RaMeaning meaning = meaning_of(word);
    meaning.is_well_known = !is_everyday;
    if (has_rival && is_cost_of_scoring)
        meaning.doubt = RA_MAY_BE_SCORE;
    else if ((has_rival && word->better) || (key->has_failure && word->kind == RA_KIND_THROUGHPUT))
        ra_meaning_set_conflict(&meaning);
    set_head(reader, word, meaning);
    if (word->kind == RA_KIND_SCORE)
        key->is_reversed = false; /* free_form_accuracy */
}

static void read_hint(RaNameReader *reader, const RaWord *word)
{
    RaKeyState *key = &reader->key;
    bool is_peak = word->kind == RA_KIND_MEMORY; /* it is a statistic of any metric above it */
    if (head_is_metric(reader) && (key->has_head || is_peak))
        return;
    if (reader->head.class == RA_WORD_HINT && key->has_head && !reader->has_gap && is_peak)
        return;
    RaMeaning meaning = meaning_of(word);
    meaning.is_weak = true;
    /* A smaller file is better, but a smaller batch or vocabulary is only different. */
    if (word->list == RA_NAMES_TERM_SIZE &&
        (key->previous == RA_WORD_UNKNOWN || key->previous == RA_WORD_WORK ||
         head_is_metric(reader)))
        meaning.better = RA_BETTER_UNKNOWN;
    if ((head_is_metric(reader) || follows_quality(reader)) &&
        contradicts_head(reader, word->better))
        ra_meaning_set_conflict(&meaning);
    set_head(reader, word, meaning);
}

/* More work in a second is better, and more of something bad is worse. */
static void read_per_time(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    RaMeaning meaning = {
        .kind = RA_KIND_THROUGHPUT, .better = RA_BETTER_HIGHER, .range = RA_RANGE_NOT_NEGATIVE};
    bool is_throughput = reader->meaning.kind == RA_KIND_THROUGHPUT && reader->meaning.better;
    if (follows_quality(reader) && reader->meaning.better != RA_BETTER_HIGHER) {
        meaning = reader->meaning;
        meaning.range = RA_RANGE_NOT_NEGATIVE;
        meaning.is_conflict = !meaning.better;
        confirm_head(reader);
        reader->meaning = meaning;
        return;
    }
    if (key->has_harm)
        ra_meaning_set_conflict(&meaning);
    else if (!is_throughput &&
             (key->previous == RA_WORD_UNKNOWN || key->previous == RA_WORD_EVERYDAY ||
              key->previous == RA_WORD_METRIC))
        ra_meaning_set_unsure(&meaning);
    meaning.is_well_known = meaning.better;
    set_head(reader, word, meaning);
    reader->head.class = RA_WORD_PER_TIME;
    reader->has_unit = true;
}

/* A short unit may be part of a name instead, as in ms_marco, us_history or acc_ms (Malay). */
static void read_time_unit(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    bool is_short = word->list != RA_NAMES_TERM_TIME_UNIT;
    bool is_doubtful = word->list == RA_NAMES_TERM_DOUBTFUL_TIME_UNIT;
    bool follows_amount = key->previous == RA_WORD_BYTE_UNIT ||
                          (key->previous == RA_WORD_WORK && key->previous_is_plural);
    if (follows_amount && word->is_second) { /* tokens_s */
        read_per_time(reader, word);
        return;
    }
    RaKind kind = reader->meaning.kind;
    bool confirms = kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME;
    bool starts_name = is_short && word[1].class == RA_WORD_UNKNOWN && !confirms;
    if ((starts_name && (is_doubtful || head_is_metric(reader))) ||
        (is_doubtful && !confirms && key->has_head && reader->head.class == RA_WORD_METRIC &&
         key->previous != RA_WORD_STAGE && !contradicts_head(reader, RA_BETTER_LOWER)))
        return;
    RaMeaning meaning = {.kind = key->has_head || !confirms ? RA_KIND_LATENCY : kind,
                         .better = RA_BETTER_LOWER,
                         .range = RA_RANGE_NOT_NEGATIVE,
                         .is_well_known = confirms || !(is_doubtful || starts_name),
                         .is_weak = !confirms && (is_doubtful || starts_name)};
    bool follows_rival = head_is_metric(reader) && contradicts_head(reader, RA_BETTER_LOWER) &&
                         (key->previous == RA_WORD_METRIC || key->previous == RA_WORD_NONE ||
                          (is_doubtful && key->has_head && key->previous != RA_WORD_STAGE));
    if (is_short && follows_rival) {
        ra_meaning_set_conflict(&reader->meaning);
        return;
    }
    if (word->is_second && key->previous == RA_WORD_UNKNOWN && key->previous_is_plural && !confirms)
        ra_meaning_set_unsure(&meaning); /* widgets_s may be widgets a second */
    if (starts_name || (is_short && kind == RA_KIND_SCORE))
        meaning.doubt = RA_MAY_BE_SCORE;
    set_head(reader, word, meaning);
    reader->has_unit = true;
}

static void read_byte_unit(RaNameReader *reader, const RaWord *word)
{
    RaKind kind = reader->meaning.kind;
    if (kind == RA_KIND_MEMORY || kind == RA_KIND_SIZE) {
        RaMeaning meaning = {
            .kind = kind, .better = RA_BETTER_LOWER, .range = RA_RANGE_NOT_NEGATIVE};
        set_head(reader, word, meaning);
        reader->head.class = RA_WORD_METRIC;
        reader->has_unit = true;
    } else if (!(head_is_metric(reader) && reader->key.has_head)) {
        set_head(reader, word, meaning_of(word));
        reader->meaning.is_weak = true;
    }
}

static void read_quality(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    bool is_measured = is_generic(word[1].class) || word[1].class == RA_WORD_WORK ||
                       word[1].class == RA_WORD_PER_TIME || key->counted_as;
    if (head_is_metric(reader) && reader->meaning.better && !is_measured &&
        (key->has_head || !word->kind || reader->meaning.kind == RA_KIND_SCORE)) {
        /* After a metric it is a category or a filter, as in latency.successful.mean, or it turns
         * the metric round, as in accuracy_drop. */
        bool is_filter = word->better == RA_BETTER_HIGHER && !key->has_head && !key->is_last;
        if (!is_filter && contradicts_head(reader, word->better))
            ra_meaning_set_conflict(&reader->meaning);
        else if (key->has_head && word->better == RA_BETTER_LOWER)
            reader->meaning.range = RA_RANGE_UNKNOWN; /* latency_overhead */
        return;
    }
    RaMeaning meaning = {.kind = word->kind, .better = word->better, .is_conflict = !word->better};
    bool is_under_harm = key->has_harm || ((reader->head.class == RA_WORD_QUALITY) &&
                                           reader->meaning.better != RA_BETTER_HIGHER);
    /* jailbreak_success is bad, and safety_violations too, but safety_bias may be a category. */
    if (word->better == RA_BETTER_HIGHER && is_under_harm)
        ra_meaning_set_conflict(&meaning);
    /* Two harms in a row name a test, as in stereotype_bias, and a test may be scored either way.
     */
    if (word->class == RA_WORD_QUALITY && key->previous_list == RA_NAMES_TERM_BAD_OUTCOME)
        ra_meaning_set_unsure(&meaning);
    if (key->counted_as == RA_WORD_SHARE || key->counted_as == RA_WORD_SCORE)
        meaning.kind = RA_KIND_SCORE;
    set_head(reader, word, meaning);
    reader->has_form = key->counted_as;
}

/* Failed requests, as opposed to mistakes that a model made: spelling_errors, tests_failed. */
static bool counts_failed_requests(const RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    RaWordClass next = word[1].class;
    bool is_of_requests =
        key->previous_list == RA_NAMES_TERM_REQUEST || word[1].list == RA_NAMES_TERM_REQUEST ||
        word[1].list == RA_NAMES_TERM_SAMPLES || key->previous_list == RA_NAMES_TERM_SAMPLES;
    bool is_counted =
        next == RA_WORD_COUNT || next == RA_WORD_PER_TIME || key->counted_as == RA_WORD_COUNT;
    bool stands_alone = (key->previous == RA_WORD_NONE || key->previous == RA_WORD_BENCHMARK ||
                         key->previous == RA_WORD_STAGE || key->previous == RA_WORD_FAILURE ||
                         is_generic(key->previous)) &&
                        next != RA_WORD_UNKNOWN && next != RA_WORD_SUBJECT &&
                        next != RA_WORD_WORK && next != RA_WORD_SCORE;
    if (word->list == RA_NAMES_TERM_FAILURES)
        return is_of_requests || stands_alone;
    if (word->list == RA_NAMES_TERM_FAULT)
        return word[1].list == RA_NAMES_TERM_REQUEST || is_counted || next == RA_WORD_SHARE;
    return (is_of_requests && next != RA_WORD_UNKNOWN) || (stands_alone && is_counted);
}

static void read_failure(RaNameReader *reader, const RaWord *word)
{
    if (!counts_failed_requests(reader, word)) {
        if (reader->meaning.kind != RA_KIND_ERRORS || reader->key.has_head) /* errors.timeout */
            read_quality(reader, word);
        return;
    }
    bool is_share = reader->key.counted_as == RA_WORD_SHARE;
    set_head(reader, word,
             (RaMeaning){.kind = RA_KIND_ERRORS,
                         .better = RA_BETTER_LOWER,
                         .range = is_share ? RA_RANGE_PROPORTION : RA_RANGE_NOT_NEGATIVE});
    if (reader->meaning.is_conflict) /* no_errors */
        reader->meaning.kind = RA_KIND_UNKNOWN;
}

static void read_work(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    if (follows_quality(reader) && (key->has_head || reader->meaning.kind == RA_KIND_ERRORS)) {
        confirm_head(reader); /* correct_answers */
    } else if (!head_is_metric(reader) || (word->kind && !key->has_head)) {
        if (key->has_head && reader->head.class == RA_WORD_HINT)
            reader->has_gap = true;
        else if (!key->has_head || reader->meaning.kind != RA_KIND_COUNT)
            set_head(reader, word, meaning_of(word));
    } else if (word->list == RA_NAMES_TERM_SAMPLES || (word->is_plural && !key->has_head)) {
        reader->meaning.doubt = RA_MAY_BE_COUNT;
    }
}

/* A score that stands alone, or is for a task, is better when higher. A score of something unknown
 * may be a distance or a harm, as fid_score and toxicity_score are. */
static void read_score(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    RaMeaning *known = &reader->meaning;
    if (follows_quality(reader) && key->previous != RA_WORD_STAGE) {
        known->kind = RA_KIND_SCORE;
        known->range = RA_RANGE_UNKNOWN;
        confirm_head(reader);
        return;
    }
    if (head_is_metric(reader) && !reader->has_gap && !ra_kind_is_resource(known->kind) &&
        known->kind != RA_KIND_SENSOR)
        return;
    RaMeaning meaning = {.kind = RA_KIND_SCORE, .better = RA_BETTER_HIGHER, .is_weak = true};
    bool has_rival = key->has_harm || known->is_conflict || known->better == RA_BETTER_LOWER;
    if (has_rival || key->previous == RA_WORD_UNKNOWN)
        ra_meaning_set_unsure(&meaning);
    meaning.is_conflict = has_rival;
    set_head(reader, word, meaning);
    reader->has_form = key->previous == RA_WORD_SUBJECT || key->previous == RA_WORD_BENCHMARK;
}

static void read_share(RaNameReader *reader, const RaWord *word)
{
    RaMeaning *known = &reader->meaning;
    if (follows_quality(reader)) {
        bool is_errors = known->kind == RA_KIND_ERRORS;
        bool is_outcome = reader->head.range == RA_RANGE_PROPORTION || !reader->head.better ||
                          reader->head.class == RA_WORD_FAILURE;
        if (!is_errors && is_outcome)
            known->kind = RA_KIND_SCORE;
        known->range = is_errors ? RA_RANGE_PROPORTION : reader->head.range;
        confirm_head(reader);
    } else if (reader->has_gap || !reader->meaning.kind || reader->head.class == RA_WORD_WORK ||
               (reader->head.class == RA_WORD_BENCHMARK && word->list != RA_NAMES_TERM_PERCENT)) {
        /* In an old record, ppl_ARM_ratio has an arm where accuracy_flip_rate has its subject. */
        RaKind kind =
            head_is_metric(reader) && reader->key.has_head ? known->kind : RA_KIND_UNKNOWN;
        set_head(reader, word, (RaMeaning){.kind = kind, .is_weak = true});
    } else if (known->kind != RA_KIND_SCORE) {
        known->range = RA_RANGE_UNKNOWN; /* it may be a relative change */
    }
}

static void read_count(RaNameReader *reader, const RaWord *word)
{
    if (follows_quality(reader) && (reader->key.has_head || word[1].class == RA_WORD_NONE ||
                                    reader->meaning.kind == RA_KIND_ERRORS)) {
        if (reader->head.class == RA_WORD_FAILURE && !reader->key.has_head)
            reader->meaning.kind = RA_KIND_ERRORS;
        else if (!reader->key.has_head) /* toxicity.count is the number of samples */
            ra_meaning_set_unsure(&reader->meaning);
        confirm_head(reader);
    } else if (head_is_metric(reader) && reader->key.has_head && word[1].class != RA_WORD_NONE) {
        reader->meaning.doubt = RA_MAY_BE_COUNT; /* latency_num_samples, but tps_n_threads */
    } else if (head_is_metric(reader) || reader->meaning.kind == RA_KIND_COUNT) {
        set_head(reader, word,
                 (RaMeaning){.kind = RA_KIND_COUNT,
                             .range = RA_RANGE_NOT_NEGATIVE,
                             .counts_samples = head_is_metric(reader)});
    } else {
        set_head(reader, word, (RaMeaning){0});
    }
}

/* A benchmark's name stands for its score only if no other word could say what the number is. */
static void read_benchmark(RaNameReader *reader, const RaWord *word)
{
    const RaMeaning *known = &reader->meaning;
    if (known->better || known->is_conflict || known->kind == RA_KIND_SENSOR ||
        known->kind == RA_KIND_COUNT ||
        (reader->key.has_head && reader->head.class != RA_WORD_BENCHMARK))
        return;
    set_head(reader, word, meaning_of(word));
    reader->meaning.is_weak = true;
    reader->has_gap = reader->key.previous == RA_WORD_UNKNOWN; /* rank_mmlu */
}

static void read_speedup(RaNameReader *reader, const RaWord *word)
{
    RaKind kind = reader->key.has_head ? reader->meaning.kind : RA_KIND_UNKNOWN;
    set_head(reader, word, (RaMeaning){.kind = kind, .better = RA_BETTER_HIGHER});
}

void ra_read_head(RaNameReader *reader, const RaWord *word)
{
    static void (*const readers[])(RaNameReader *, const RaWord *) = {
        [RA_WORD_METRIC] = read_metric,       [RA_WORD_EVERYDAY] = read_metric,
        [RA_WORD_HINT] = read_hint,           [RA_WORD_TIME_UNIT] = read_time_unit,
        [RA_WORD_BYTE_UNIT] = read_byte_unit, [RA_WORD_PER_TIME] = read_per_time,
        [RA_WORD_QUALITY] = read_quality,     [RA_WORD_FAILURE] = read_failure,
        [RA_WORD_WORK] = read_work,           [RA_WORD_SCORE] = read_score,
        [RA_WORD_SHARE] = read_share,         [RA_WORD_COUNT] = read_count,
        [RA_WORD_SPEEDUP] = read_speedup,     [RA_WORD_BENCHMARK] = read_benchmark,
    };
    if (is_generic(word->class) && reader->key.previous == RA_WORD_NONE)
        reader->key.counted_as = word->class;
    readers[word->class](reader, word);
}
