#include "record/names/heads.h"

RaMeaning ra_meaning_of(const RaWord *word)
{
    return (RaMeaning){.kind = word->kind, .better = word->better, .range = word->range};
}

void ra_set_head(RaNameReader *reader, const RaWord *word, RaMeaning meaning)
{
    reader->meaning = meaning;
    reader->head = *word;
    reader->head_follows_unknown = reader->key.previous == RA_WORD_UNKNOWN;
    reader->has_unknown_after_head = reader->has_unknown_in_head_key = reader->has_unit =
        reader->has_generic_head = false;
    reader->key.has_head = true;
    if (reader->key.previous == RA_WORD_NEGATION)
        ra_meaning_set_conflict(&reader->meaning);
}

void ra_confirm_head(RaNameReader *reader)
{
    reader->has_generic_head = reader->key.has_head = true;
}

bool ra_head_is_metric(const RaNameReader *reader)
{
    RaWordClass head = reader->head.class;
    return head == RA_WORD_METRIC || head == RA_WORD_EVERYDAY || head == RA_WORD_TIME_UNIT ||
           head == RA_WORD_PER_TIME;
}

bool ra_follows_quality(const RaNameReader *reader)
{
    return !reader->has_unknown_after_head &&
           (reader->head.class == RA_WORD_QUALITY || reader->head.class == RA_WORD_FAILURE);
}

bool ra_contradicts_head(const RaNameReader *reader, RaBetter better)
{
    return reader->meaning.better != RA_BETTER_UNKNOWN && better != reader->meaning.better;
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
                     (key->has_head || is_everyday) && ra_contradicts_head(reader, word->better);
    /* Under any score, a key such as loss_aversion or long_memory is probably a task. */
    bool is_in_phrase = word[1].class == RA_WORD_UNKNOWN ||
                        (key->previous == RA_WORD_UNKNOWN && word->kind == RA_KIND_MEMORY);
    has_rival |= is_everyday && !key->has_head && is_in_phrase &&
                 reader->meaning.kind == RA_KIND_SCORE && ra_contradicts_head(reader, word->better);
    bool is_cost_of_scoring = reader->meaning.kind == RA_KIND_SCORE &&
                              ra_kind_is_resource(word->kind) &&
                              (!is_everyday || key->previous == RA_WORD_STAGE);
    RaMeaning meaning = ra_meaning_of(word);
    meaning.is_well_known = !is_everyday;
    if (has_rival && is_cost_of_scoring)
        meaning.doubt = RA_MAY_BE_SCORE;
    else if ((has_rival && word->better != RA_BETTER_UNKNOWN) ||
             (key->has_failure && word->kind == RA_KIND_THROUGHPUT) ||
             (key->previous_list == RA_NAMES_TERM_ADVERSARY && word->kind == RA_KIND_SCORE))
        ra_meaning_set_conflict(&meaning);
    ra_set_head(reader, word, meaning);
    if (word->kind == RA_KIND_SCORE)
        key->is_reversed = false; /* free_form_accuracy */
}

static void read_hint(RaNameReader *reader, const RaWord *word)
{
    RaKeyState *key = &reader->key;
    bool is_peak = word->kind == RA_KIND_MEMORY; /* it is a statistic of any metric above it */
    if (ra_head_is_metric(reader) && (key->has_head || is_peak))
        return;
    if (reader->head.class == RA_WORD_HINT && key->has_head && !reader->has_unknown_after_head &&
        is_peak)
        return;
    RaMeaning meaning = ra_meaning_of(word);
    meaning.is_weak = true;
    /* A smaller file is better, but a smaller batch or vocabulary is only different. */
    if (word->list == RA_NAMES_TERM_SIZE &&
        (key->previous == RA_WORD_UNKNOWN || key->previous == RA_WORD_WORK ||
         ra_head_is_metric(reader)))
        meaning.better = RA_BETTER_UNKNOWN;
    if ((ra_head_is_metric(reader) || ra_follows_quality(reader)) &&
        ra_contradicts_head(reader, word->better))
        ra_meaning_set_conflict(&meaning);
    ra_set_head(reader, word, meaning);
}

static void read_quality(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    bool is_measured = is_generic(word[1].class) || word[1].class == RA_WORD_WORK ||
                       word[1].class == RA_WORD_PER_TIME || key->counted_as != RA_WORD_NONE;
    if (ra_head_is_metric(reader) && reader->meaning.better != RA_BETTER_UNKNOWN && !is_measured &&
        (key->has_head || word->kind == RA_KIND_UNKNOWN || reader->meaning.kind == RA_KIND_SCORE)) {
        /* After a metric it is a category or a filter, as in latency.successful.mean, or it turns
         * the metric round, as in accuracy_drop. */
        bool is_filter = word->better == RA_BETTER_HIGHER && !key->has_head && !key->is_last;
        if (!is_filter && ra_contradicts_head(reader, word->better))
            ra_meaning_set_conflict(&reader->meaning);
        else if (key->has_head && word->better == RA_BETTER_LOWER)
            reader->meaning.range = RA_RANGE_UNKNOWN; /* latency_overhead */
        return;
    }
    RaMeaning meaning = {.kind = word->kind,
                         .better = word->better,
                         .is_conflict = word->better == RA_BETTER_UNKNOWN};
    /* Something good under a harm may be either, as in jailbreak_success. */
    bool is_under_harm = key->has_harm || ((reader->head.class == RA_WORD_QUALITY) &&
                                           reader->meaning.better != RA_BETTER_HIGHER);
    /* steps_to_success counts steps, and not successes. */
    bool is_goal = key->previous_list == RA_NAMES_TERM_RELATION && !is_generic(word[1].class);
    if ((word->better == RA_BETTER_HIGHER && is_under_harm) || is_goal)
        ra_meaning_set_conflict(&meaning);
    /* Two harms in a row name a test, as in stereotype_bias, and a test may be scored either way.
     */
    if (word->class == RA_WORD_QUALITY && key->previous_list == RA_NAMES_TERM_BAD_OUTCOME)
        ra_meaning_set_unsure(&meaning);
    if (word->better == RA_BETTER_LOWER && word->range != RA_RANGE_UNKNOWN)
        meaning.range = RA_RANGE_NOT_NEGATIVE;
    if (key->counted_as == RA_WORD_SHARE || key->counted_as == RA_WORD_SCORE)
        meaning.kind = RA_KIND_SCORE;
    ra_set_head(reader, word, meaning);
    reader->has_generic_head = key->counted_as != RA_WORD_NONE;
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
    ra_set_head(reader, word,
                (RaMeaning){.kind = RA_KIND_ERRORS,
                            .better = RA_BETTER_LOWER,
                            .range = is_share ? RA_RANGE_PROPORTION : RA_RANGE_NOT_NEGATIVE});
    if (reader->meaning.is_conflict) /* no_errors */
        reader->meaning.kind = RA_KIND_UNKNOWN;
}

static void read_work(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    if (ra_follows_quality(reader) && (key->has_head || reader->meaning.kind == RA_KIND_ERRORS)) {
        ra_confirm_head(reader); /* correct_answers */
    } else if (!ra_head_is_metric(reader) || (word->kind != RA_KIND_UNKNOWN && !key->has_head)) {
        if (key->has_head && reader->head.class == RA_WORD_HINT)
            reader->has_unknown_after_head = true;
        else if (!key->has_head || reader->meaning.kind != RA_KIND_COUNT)
            ra_set_head(reader, word, ra_meaning_of(word));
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
    if (ra_follows_quality(reader) && key->previous != RA_WORD_STAGE) {
        known->kind = RA_KIND_SCORE;
        known->range = RA_RANGE_UNKNOWN;
        ra_confirm_head(reader);
        return;
    }
    if (ra_head_is_metric(reader) && !reader->has_unknown_after_head &&
        !ra_kind_is_resource(known->kind) && known->kind != RA_KIND_SENSOR)
        return;
    RaMeaning meaning = {.kind = RA_KIND_SCORE, .better = RA_BETTER_HIGHER, .is_weak = true};
    bool has_rival = key->has_harm || known->is_conflict || known->better == RA_BETTER_LOWER;
    if (has_rival || key->previous == RA_WORD_UNKNOWN)
        ra_meaning_set_unsure(&meaning);
    else if (reader->follows_unknown && !reader->is_under_tasks && !key->has_head)
        meaning.doubt = RA_MAY_BE_HARM;
    meaning.is_conflict = has_rival;
    ra_set_head(reader, word, meaning);
    reader->has_generic_head =
        key->previous == RA_WORD_SUBJECT || key->previous == RA_WORD_BENCHMARK;
}

static void read_share(RaNameReader *reader, const RaWord *word)
{
    RaMeaning *known = &reader->meaning;
    if (ra_follows_quality(reader)) {
        bool is_errors = known->kind == RA_KIND_ERRORS;
        bool is_outcome = reader->head.range == RA_RANGE_PROPORTION ||
                          reader->head.better == RA_BETTER_UNKNOWN ||
                          reader->head.class == RA_WORD_FAILURE;
        if (!is_errors && is_outcome)
            known->kind = RA_KIND_SCORE;
        known->range = is_errors ? RA_RANGE_PROPORTION : reader->head.range;
        ra_confirm_head(reader);
    } else if (reader->has_unknown_after_head || reader->meaning.kind == RA_KIND_UNKNOWN ||
               reader->head.class == RA_WORD_WORK ||
               (reader->head.class == RA_WORD_BENCHMARK && word->list != RA_NAMES_TERM_PERCENT)) {
        /* In an old record, ppl_ARM_ratio has an arm where accuracy_flip_rate has its subject. */
        RaKind kind =
            ra_head_is_metric(reader) && reader->key.has_head ? known->kind : RA_KIND_UNKNOWN;
        ra_set_head(reader, word, (RaMeaning){.kind = kind, .is_weak = true});
    } else if (known->kind != RA_KIND_SCORE) {
        known->range = RA_RANGE_UNKNOWN;   /* it may be a relative change */
        if (known->kind == RA_KIND_SENSOR) /* the energy ratio of a signal is no cost */
            known->better = RA_BETTER_UNKNOWN;
    }
}

static void read_count(RaNameReader *reader, const RaWord *word)
{
    if (ra_follows_quality(reader) && (reader->key.has_head || word[1].class == RA_WORD_NONE ||
                                       reader->meaning.kind == RA_KIND_ERRORS)) {
        if (reader->head.class == RA_WORD_FAILURE && !reader->key.has_head)
            reader->meaning.kind = RA_KIND_ERRORS;
        else if (!reader->key.has_head) /* toxicity.count is the number of samples */
            ra_meaning_set_unsure(&reader->meaning);
        ra_confirm_head(reader);
    } else if (ra_head_is_metric(reader) && reader->key.has_head && word[1].class != RA_WORD_NONE) {
        reader->meaning.doubt = RA_MAY_BE_COUNT; /* latency_num_samples, but tps_n_threads */
    } else if (ra_head_is_metric(reader) || reader->meaning.kind == RA_KIND_COUNT) {
        ra_set_head(reader, word,
                    (RaMeaning){.kind = RA_KIND_COUNT,
                                .range = RA_RANGE_NOT_NEGATIVE,
                                .counts_samples = ra_head_is_metric(reader)});
    } else {
        ra_set_head(reader, word, (RaMeaning){0});
    }
}

/* A benchmark's name stands for its score only if no other word could say what the number is. */
static void read_benchmark(RaNameReader *reader, const RaWord *word)
{
    const RaMeaning *known = &reader->meaning;
    if (known->better != RA_BETTER_UNKNOWN || known->is_conflict || known->kind == RA_KIND_SENSOR ||
        known->kind == RA_KIND_COUNT ||
        (reader->key.has_head && reader->head.class != RA_WORD_BENCHMARK))
        return;
    ra_set_head(reader, word, ra_meaning_of(word));
    reader->meaning.is_weak = true;
    reader->has_unknown_after_head = reader->key.previous == RA_WORD_UNKNOWN; /* rank_mmlu */
}

static void read_speedup(RaNameReader *reader, const RaWord *word)
{
    RaKind kind = reader->key.has_head ? reader->meaning.kind : RA_KIND_UNKNOWN;
    ra_set_head(reader, word, (RaMeaning){.kind = kind, .better = RA_BETTER_HIGHER});
}

void ra_read_head(RaNameReader *reader, const RaWord *word)
{
    static void (*const readers[])(RaNameReader *, const RaWord *) = {
        [RA_WORD_METRIC] = read_metric,     [RA_WORD_EVERYDAY] = read_metric,
        [RA_WORD_HINT] = read_hint,         [RA_WORD_TIME_UNIT] = ra_read_unit,
        [RA_WORD_BYTE_UNIT] = ra_read_unit, [RA_WORD_PER_TIME] = ra_read_unit,
        [RA_WORD_QUALITY] = read_quality,   [RA_WORD_FAILURE] = read_failure,
        [RA_WORD_WORK] = read_work,         [RA_WORD_SCORE] = read_score,
        [RA_WORD_SHARE] = read_share,       [RA_WORD_COUNT] = read_count,
        [RA_WORD_SPEEDUP] = read_speedup,   [RA_WORD_BENCHMARK] = read_benchmark,
    };
    if (is_generic(word->class) && reader->key.previous == RA_WORD_NONE)
        reader->key.counted_as = word->class;
    readers[word->class](reader, word);
}
