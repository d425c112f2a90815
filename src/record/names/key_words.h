/* Splits one key of a quantity's name into the terms of the vocabulary. */
#pragma once

#include "record/names/vocabulary.h"

typedef struct {
    RaWordClass class;
    RaNameListId list; /* RA_NAME_LIST_COUNT if it is in no list */
    RaKind kind;
    RaBetter better;
    RaRange range;
    bool is_plural;
    bool is_second; /* it is s or sec, which can also mean "a second", as in tokens_s */
} RaWord;

enum { RA_MAX_KEY_WORDS = 24 };

/* The words of a key, without its filler. A longer key keeps its last words. */
typedef struct {
    unsigned count;
    RaWord words[RA_MAX_KEY_WORDS + 1]; /* ended by an RA_WORD_NONE */
} RaKeyWords;

/* The result is valid until the thread's next call. */
const RaKeyWords *ra_key_words(const char *key);

/* Looks up one word in lower case. */
RaWord ra_word_lookup(const char *word);
