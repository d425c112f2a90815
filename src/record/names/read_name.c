/* A name is read like an English noun phrase. Its head is usually its last metric word, and the
 * words before the head name a task or modify it. The keys of a path are read as one phrase, so
 * toxicity.score means the same as toxicity_score. heads.c chooses the head, and this file reads
 * the words around it. */
#include "record/names/read_name.h"

#include "record/names/heads.h"

#include <glib.h>

/* Enough for ttft.successful.percentiles.p99. */
enum { MAX_KEYS = 4 };

/* The words after "at" or "with" are a condition, as in qps_with_overhead. A second metric there
 * may instead be the head, as in time_on_task_accuracy. */
static void read_condition(RaNameReader *reader, const RaWord *word)
{
    RaMeaning *meaning = &reader->meaning;
    bool names_metric = word->class == RA_WORD_METRIC || word->class == RA_WORD_EVERYDAY ||
                        word->class == RA_WORD_SCORE || word->class == RA_WORD_PER_TIME;
    RaBetter better = word->class == RA_WORD_SCORE || word->class == RA_WORD_PER_TIME
                          ? RA_BETTER_HIGHER
                          : word->better;
    /* A slash may end a task's name, as in eval/long_memory/coherence. */
    names_metric |= word->class == RA_WORD_QUALITY && reader->head.class == RA_WORD_EVERYDAY &&
                    reader->head_follows_unknown;
    /* time_to_failure and pass_to_fail do not have the direction of their first word. */
    bool is_other_outcome =
        reader->key.previous_list == RA_NAMES_TERM_RELATION &&
        (word->class == RA_WORD_FAILURE || word->list == RA_NAMES_TERM_BAD_OUTCOME ||
         (word->class == RA_WORD_QUALITY && reader->head.class == RA_WORD_FAILURE));
    if (word->class == RA_WORD_TIME_UNIT && meaning->kind == RA_KIND_LATENCY)
        reader->has_unit = true;
    else if (word->class == RA_WORD_SHARE && meaning->better == RA_BETTER_HIGHER)
        meaning->range = RA_RANGE_UNKNOWN;
    else if (is_other_outcome || (names_metric && !reader->has_unit && better != meaning->better))
        ra_meaning_set_conflict(meaning);
}

static void read_word(RaNameReader *reader, const RaWord *word)
{
    RaKeyState *key = &reader->key;
    reader->is_signed |= word->class == RA_WORD_SIGNED;
    reader->is_absolute |= word->class == RA_WORD_ABSOLUTE;
    reader->is_spread |= word->class == RA_WORD_SPREAD;
    key->is_reversed |= word->class == RA_WORD_REVERSAL;
    key->is_inverted |= word->list == RA_NAMES_TERM_INVERSE;
    reader->is_under_tasks |= word->class == RA_WORD_BENCHMARK ||
                              word->list == RA_NAMES_TERM_TASK_GROUP ||
                              word->list == RA_NAMES_TERM_TASKS;
    key->has_loading |= word->list == RA_NAMES_TERM_LOADING || word->list == RA_NAMES_TERM_STARTUP;
    if (key->is_in_condition) {
        read_condition(reader, word);
    } else if (word->class == RA_WORD_QUALIFIER) {
        key->is_in_condition =
            key->has_head &&
            (reader->meaning.better != RA_BETTER_UNKNOWN || reader->meaning.is_conflict) &&
            reader->head.class != RA_WORD_BENCHMARK && reader->head.class != RA_WORD_HINT;
    } else if (word->class == RA_WORD_UNKNOWN || word->class == RA_WORD_SUBJECT) {
        reader->has_unknown_after_head = true;
        if (word->is_plural && !key->has_head && ra_kind_is_resource(reader->meaning.kind) &&
            reader->meaning.doubt == RA_NO_DOUBT && reader->head.class != RA_WORD_EVERYDAY)
            reader->meaning.doubt = RA_MAY_BE_COUNT; /* latency.measurements */
    } else if (word->list == RA_NAMES_TERM_TOTAL && !key->has_head &&
               reader->meaning.kind == RA_KIND_SCORE) {
        reader->meaning.doubt = RA_MAY_BE_COUNT;
        reader->meaning.range = RA_RANGE_UNKNOWN;
    } else if (word->class >= RA_WORD_METRIC && word->class <= RA_WORD_BENCHMARK) {
        ra_read_head(reader, word);
    }
    key->has_harm |= word->class == RA_WORD_FAILURE ||
                     (word->class == RA_WORD_QUALITY && word->better != RA_BETTER_HIGHER);
    key->has_failure |= word->class == RA_WORD_FAILURE;
    if (word->class != RA_WORD_STAGE)
        reader->follows_unknown = word->class == RA_WORD_UNKNOWN;
    if (word->class != RA_WORD_SIGNED) {
        key->words_before++;
        key->previous = word->class;
        key->previous_list = word->list;
        key->previous_is_plural = word->is_plural;
    }
}

/* An unknown word after the head may be the real head, as in time_horizon or error_handling. Only
 * a well-known metric, a unit or a generic head shows that it is an arm or a task. */
static bool unknown_word_may_be_head(const RaNameReader *reader)
{
    switch (reader->head.class) {
    case RA_WORD_BENCHMARK:
        return true;
    case RA_WORD_SCORE:
    case RA_WORD_QUALITY:
    case RA_WORD_FAILURE:
        return !reader->has_generic_head && reader->meaning.kind != RA_KIND_ERRORS;
    case RA_WORD_EVERYDAY:
    case RA_WORD_HINT:
        return !reader->has_unit && (reader->key.has_head || reader->has_unknown_in_head_key) &&
               (reader->head.class == RA_WORD_HINT || ra_kind_is_resource(reader->head.kind));
    default:
        return false;
    }
}

static void finish_key(RaNameReader *reader)
{
    RaMeaning *meaning = &reader->meaning;
    const RaKeyState *key = &reader->key;
    if (key->has_head && key->has_loading && meaning->kind == RA_KIND_LATENCY)
        meaning->kind = RA_KIND_LOAD_TIME;
    if ((key->is_reversed && reader->head.class != RA_WORD_SPEEDUP) ||
        (key->is_inverted && key->has_head)) {
        if (meaning->better != RA_BETTER_UNKNOWN || reader->head.class == RA_WORD_NONE)
            ra_meaning_set_conflict(meaning);
        meaning->range = RA_RANGE_SIGNED;
    }
    if (key->has_head) {
        reader->has_unknown_in_head_key = reader->has_unknown_after_head && !reader->has_unit;
    } else if (key->previous != RA_WORD_NONE && key->previous != RA_WORD_BENCHMARK) {
        /* Under a metric, a key such as "correct" or "requests" may be something else. */
        meaning->is_well_known = false;
        meaning->is_weak |= !reader->has_unit;
        if (meaning->range == RA_RANGE_CORRELATION)
            meaning->range = RA_RANGE_SIGNED;
        if (meaning->range == RA_RANGE_PROPORTION || meaning->range == RA_RANGE_AT_LEAST_ONE)
            meaning->range = RA_RANGE_NOT_NEGATIVE;
        if (reader->has_unknown_in_head_key && key->is_last && key->previous == RA_WORD_UNKNOWN)
            ra_meaning_set_unsure(meaning);
    }
}

static RaMeaning finish_name(const RaNameReader *reader)
{
    RaMeaning meaning = reader->meaning;
    if (reader->has_unknown_after_head && unknown_word_may_be_head(reader)) {
        ra_meaning_set_unsure(&meaning);
        meaning.is_weak = true;
    }
    /* In concurrency.successful.mean, the outcome only says which requests were measured. */
    if (reader->head.list == RA_NAMES_TERM_GOOD_OUTCOME && !reader->key.has_head &&
        !reader->has_generic_head)
        ra_meaning_set_unsure(&meaning);
    bool is_everyday = reader->head.class == RA_WORD_EVERYDAY || reader->head.class == RA_WORD_HINT;
    if (is_everyday && !reader->has_unit && meaning.doubt == RA_NO_DOUBT &&
        ra_kind_is_resource(meaning.kind) &&
        (reader->has_unknown_after_head || meaning.kind == RA_KIND_MEMORY))
        meaning.doubt = RA_MAY_BE_SCORE;
    if (meaning.doubt == RA_MAY_BE_SCORE && meaning.kind == RA_KIND_MEMORY &&
        reader->head_follows_unknown)
        meaning.doubt = RA_MAY_BE_PERCENTAGE;      /* long_memory */
    if (reader->head.list == RA_NAMES_TERM_ENERGY) /* it is also a subject of exams */
        meaning.doubt = RA_MAY_BE_SCORE;
    /* Only the perplexity itself is at least 1, and not ppl_stderr or ppl_uncertainty. */
    if (meaning.range == RA_RANGE_AT_LEAST_ONE &&
        (reader->is_spread || reader->has_unknown_after_head || reader->key.is_in_condition))
        meaning.range = RA_RANGE_NOT_NEGATIVE;
    if (reader->is_signed)
        meaning.range = RA_RANGE_SIGNED;
    if (reader->is_signed && reader->is_absolute)
        return (RaMeaning){.kind = meaning.kind, .better = RA_BETTER_LOWER};
    /* A difference in likelihood or quality may be between two groups, where zero is best. */
    if (reader->is_signed && reader->head.class == RA_WORD_QUALITY)
        ra_meaning_set_unsure(&meaning);
    /* A wider spread of a throughput or a score is no improvement. */
    if (reader->is_spread && meaning.better == RA_BETTER_HIGHER)
        return (RaMeaning){.kind = meaning.kind, .likely = RA_BETTER_LOWER, .is_conflict = true};
    return meaning;
}

RaMeaning ra_name_meaning(const char *const *path)
{
    guint depth = g_strv_length((char **)path);
    RaNameReader reader = {0};
    for (guint i = depth - MIN(depth, MAX_KEYS); i < depth; i++) {
        reader.key = (RaKeyState){.previous_list = RA_NAME_LIST_COUNT, .is_last = i + 1 == depth};
        for (const RaWord *word = ra_key_words(path[i])->words; word->class != RA_WORD_NONE; word++)
            read_word(&reader, word);
        finish_key(&reader);
    }
    return finish_name(&reader);
}
