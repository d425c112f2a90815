/* String helpers for messages: escaping, shortening, listing and looking up words. */
#pragma once

#include "base/error.h"

/* Appends `text` with control, direction-changing and invalid characters escaped (\x1b), so that a
 * name from a file cannot send commands to a terminal or start a new line. */
void ra_text_append_visible(GString *out, const char *text);

/* A copy of `text`, escaped as by ra_text_append_visible(). The caller frees it. */
char *ra_text_visible(const char *text);

/* The index of `word` in a NULL-terminated list, or -1. */
int ra_text_find(const char *const *words, const char *word);

/* Whether `word` is in a NULL-terminated list, ignoring ASCII case. */
bool ra_text_is_one_of(const char *word, const char *const *words);

/* A copy of `text`, truncated with "..." after `max_characters`. The caller frees it. */
char *ra_text_shorten(const char *text, long max_characters);

/* A NULL-terminated list as "a, b or c". Skips empty words, which mean "not set" in tables of enum
 * names. The caller frees the text. */
char *ra_text_choices(const char *const *words);

/* Appends an array of strings as "a, b and c", or a long array as "a, b, c and 4 more". */
void ra_text_append_list(GString *out, const GPtrArray *texts);

/* The entry of `words` that `typed` is most likely a typo of, or NULL if none is similar. */
const char *ra_text_nearest(const char *const *words, const char *typed);

/* Compares two elements of an array of `char *`, for qsort() and g_ptr_array_sort(). */
int ra_text_compare(const void *left, const void *right);

/* The length of the leading folders that two paths have in common, with the last slash. */
size_t ra_text_shared_folders(const char *left, const char *right);
