/* Reads the units in a name: ms, mb, per_second. A unit confirms the head or becomes it. */
#include "record/names/heads.h"

/* More work in a second is better, and more of something bad is worse. */
static void read_per_time(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    RaMeaning meaning = {
        .kind = RA_KIND_THROUGHPUT, .better = RA_BETTER_HIGHER, .range = RA_RANGE_NOT_NEGATIVE};
    bool is_throughput =
        reader->meaning.kind == RA_KIND_THROUGHPUT && reader->meaning.better != RA_BETTER_UNKNOWN;
    if (ra_follows_quality(reader) && reader->meaning.better != RA_BETTER_HIGHER) {
        meaning = reader->meaning;
        meaning.range = RA_RANGE_NOT_NEGATIVE;
        meaning.is_conflict = meaning.better == RA_BETTER_UNKNOWN;
        ra_confirm_head(reader);
        reader->meaning = meaning;
        return;
    }
    bool counts_work = key->previous == RA_WORD_WORK || is_throughput; /* not seconds_per_dollar */
    if (key->has_harm || (word->list == RA_NAMES_TERM_PER_COST && !counts_work))
        ra_meaning_set_conflict(&meaning);
    else if (!is_throughput &&
             (key->previous == RA_WORD_UNKNOWN || key->previous == RA_WORD_EVERYDAY ||
              key->previous == RA_WORD_METRIC))
        ra_meaning_set_unsure(&meaning);
    meaning.is_well_known = meaning.better != RA_BETTER_UNKNOWN;
    ra_set_head(reader, word, meaning);
    reader->head.class = RA_WORD_PER_TIME;
    reader->has_unit = true;
}

/* Only the words before t_s can tell a speed from a time. */
static void read_speed_or_time(RaNameReader *reader, const RaWord *word)
{
    RaKind kind = reader->meaning.kind;
    if (kind == RA_KIND_THROUGHPUT || kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME) {
        reader->has_unit = true;
        return;
    }
    RaMeaning meaning = {.kind = RA_KIND_THROUGHPUT};
    ra_meaning_set_conflict(&meaning);
    ra_set_head(reader, word, meaning);
}

/* tokens_s and images_s are speeds, but load_images_s may be the time that a step took. */
static void read_amount_and_second(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    bool is_speed = key->words_before == 1 || key->previous == RA_WORD_BYTE_UNIT ||
                    key->previous_list == RA_NAMES_TERM_TOKENS ||
                    key->previous_list == RA_NAMES_TERM_OUTPUT_LENGTH ||
                    reader->meaning.kind == RA_KIND_THROUGHPUT;
    read_per_time(reader, word);
    if (!is_speed && reader->meaning.better == RA_BETTER_HIGHER)
        ra_meaning_set_conflict(&reader->meaning);
}

/* A short unit may be part of a name instead, as in ms_marco, us_history or acc_ms (Malay). */
static void read_time_unit(RaNameReader *reader, const RaWord *word)
{
    const RaKeyState *key = &reader->key;
    bool is_short = word->list != RA_NAMES_TERM_TIME_UNIT;
    bool is_doubtful = word->list == RA_NAMES_TERM_DOUBTFUL_TIME_UNIT;
    bool follows_amount = key->previous == RA_WORD_BYTE_UNIT ||
                          (key->previous == RA_WORD_WORK && key->previous_is_plural);
    if (word->list == RA_NAMES_TERM_SPEED_OR_TIME) {
        read_speed_or_time(reader, word);
        return;
    }
    if (follows_amount && word->is_second) {
        read_amount_and_second(reader, word);
        return;
    }
    RaKind kind = reader->meaning.kind;
    bool confirms = kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME;
    bool starts_name = is_short && word[1].class == RA_WORD_UNKNOWN && !confirms;
    if ((starts_name && (is_doubtful || ra_head_is_metric(reader))) ||
        (is_doubtful && !confirms && key->has_head && reader->head.class == RA_WORD_METRIC &&
         key->previous != RA_WORD_STAGE && !ra_contradicts_head(reader, RA_BETTER_LOWER)))
        return;
    RaMeaning meaning = {.kind = key->has_head || !confirms ? RA_KIND_LATENCY : kind,
                         .better = RA_BETTER_LOWER,
                         .range = RA_RANGE_NOT_NEGATIVE,
                         .is_well_known = confirms || !(is_doubtful || starts_name),
                         .is_weak = !confirms && (is_doubtful || starts_name)};
    bool follows_rival = ra_head_is_metric(reader) &&
                         ra_contradicts_head(reader, RA_BETTER_LOWER) &&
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
    ra_set_head(reader, word, meaning);
    reader->has_unit = true;
}

static void read_byte_unit(RaNameReader *reader, const RaWord *word)
{
    RaKind kind = reader->meaning.kind;
    if (kind == RA_KIND_MEMORY || kind == RA_KIND_SIZE) {
        RaMeaning meaning = {
            .kind = kind, .better = RA_BETTER_LOWER, .range = RA_RANGE_NOT_NEGATIVE};
        ra_set_head(reader, word, meaning);
        reader->head.class = RA_WORD_METRIC;
        reader->has_unit = true;
    } else if (!(ra_head_is_metric(reader) && reader->key.has_head)) {
        /* requests_per_gb is no size, and neither is accuracy.en_gb. */
        bool has_rival =
            reader->key.previous == RA_WORD_QUALIFIER ||
            (word->kind == RA_KIND_UNKNOWN && ra_contradicts_head(reader, word->better));
        ra_set_head(reader, word, ra_meaning_of(word));
        reader->meaning.is_weak = true;
        if (has_rival)
            ra_meaning_set_conflict(&reader->meaning);
    }
}

void ra_read_unit(RaNameReader *reader, const RaWord *word)
{
    if (word->class == RA_WORD_PER_TIME)
        read_per_time(reader, word);
    else if (word->class == RA_WORD_TIME_UNIT)
        read_time_unit(reader, word);
    else
        read_byte_unit(reader, word);
}
