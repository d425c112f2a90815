/* Splits a file's path into the words that say what was measured. Timestamps, and counters such as
 * run2 and seed-7, only mark a repeat and are dropped. */
#pragma once

#include "formats/merge/part.h"

typedef struct {
    char *text;
    RaRepeatSign sign; /* not RA_SIGN_NONE if the word may number the repeats */
    bool is_serial;    /* a date or a job's number, which need not count 1, 2, 3 */
    guint64 number;
} RaNameWord;

/* Returns a new array of RaNameWord. */
GArray *ra_name_words(const char *name, bool keeps_extension);

/* The first `length` bytes of `name`, or all for -1, with a dash for each timestamp and UUID. The
 * caller frees the text. */
char *ra_name_without_times(const char *name, gssize length);

/* Whether a number after `word` is its value, as in threads-4. */
bool ra_name_word_is_setting(const char *word);
