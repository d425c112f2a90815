/* Decides whether a word becomes the head of a name, modifies the head so far, or contradicts
 * it. read_name.c gives it the words from left to right. */
#pragma once

#include "record/names/key_words.h"
#include "record/names/meaning.h"

/* What is known about the key that is being read. It is cleared for each key. */
typedef struct {
    RaWordClass previous; /* the word before this one */
    RaNameListId previous_list;
    bool previous_is_plural;
    unsigned words_before; /* how many words of the key came before this one */
    bool has_head;         /* the head is in this key, and is not inherited from one above it */
    bool is_in_condition; /* a qualifier followed the head, so the rest of the key is a condition */
    bool is_last;         /* it is the last key of the path */
    bool has_harm;        /* it names something bad or two-sided */
    bool has_failure;     /* it names a failure */
    bool has_loading;     /* it names loading */
    bool is_reversed;     /* it has an RA_WORD_REVERSAL */
    bool is_inverted;     /* it has a word such as "neg" */
    RaWordClass counted_as; /* a generic head that came first, as in num_failed */
} RaKeyState;

typedef struct {
    RaMeaning meaning;            /* of the words so far */
    RaWord head;                  /* the word that gave the meaning */
    bool head_follows_unknown;    /* an unknown word of its key came just before the head */
    bool has_unknown_after_head;  /* an unknown word followed the head */
    bool has_unknown_in_head_key; /* that word was in the head's own key, which is above this one */
    bool has_unit;                /* a unit confirms the head */
    bool has_generic_head;        /* a generic head confirms it, as in toxicity_score */
    bool is_signed;               /* the name has a word such as "delta" */
    bool is_absolute;             /* ... such as "abs" */
    bool is_spread;               /* ... such as "std" */
    bool is_under_tasks;  /* ... such as "category" or "mmlu", so unknown words name tasks */
    bool follows_unknown; /* the last word, stages aside, is unknown */
    RaKeyState key;
} RaNameReader;

/* Reads a word that can be the head. `word[1]` is the next word of its key. */
void ra_read_head(RaNameReader *reader, const RaWord *word);

/* ---- Shared by heads.c and units.c ---- */

void ra_read_unit(RaNameReader *reader, const RaWord *word);
RaMeaning ra_meaning_of(const RaWord *word);
void ra_set_head(RaNameReader *reader, const RaWord *word, RaMeaning meaning);

/* A generic word, as in toxicity.score, shows that the word before it is the head. */
void ra_confirm_head(RaNameReader *reader);

bool ra_head_is_metric(const RaNameReader *reader);

/* Whether the word being read directly follows something good or bad, in this key or the last. */
bool ra_follows_quality(const RaNameReader *reader);

bool ra_contradicts_head(const RaNameReader *reader, RaBetter better);
