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
    bool has_head;    /* the head is in this key, and is not inherited from one above it */
    bool is_closed;   /* a qualifier followed the head, so the rest of the key is a condition */
    bool is_last;     /* it is the last key of the path */
    bool has_harm;    /* it names something bad or two-sided */
    bool has_failure; /* it names a failure */
    bool has_loading; /* it names loading */
    bool is_reversed; /* it has an RA_WORD_REVERSAL */
    RaWordClass counted_as; /* a generic head that came first, as in num_failed */
} RaKeyState;

typedef struct {
    RaMeaning meaning; /* of the words so far */
    RaWord head;       /* the word that gave the meaning */
    bool has_gap;      /* an unknown word followed the head */
    bool is_loose;     /* that word was in the head's own key, which is above this one */
    bool has_unit;     /* a unit confirms the head */
    bool has_form;     /* a generic head confirms it, as in toxicity_score */
    bool is_signed;
    bool is_absolute;
    bool is_spread;
    RaKeyState key;
} RaNameReader;

/* Reads a word that can be the head. `word[1]` is the next word of its key. */
void ra_read_head(RaNameReader *reader, const RaWord *word);
