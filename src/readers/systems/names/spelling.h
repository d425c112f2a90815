/* Compares and shortens the names of systems. The caller frees any text that is returned. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The bytes of a text from `start` up to `end`. */
typedef struct {
    guint start;
    guint end;
} RaSpan;

/* A new array of RaSpan. A number such as 1.3b and a quantisation such as Q5_K_M are one word. */
GArray *ra_spelling_words(const char *text);

char *ra_span_text(const char *text, RaSpan span);

/* The name as people write it: without a model file's extension, and with Q5_K_M for llama.cpp's
 * "Q5_K - Medium". */
char *ra_spelling_tidy(const char *text);

/* A text that two spellings of one name share. It ignores case and separators. */
char *ra_spelling_key(const char *text);

bool ra_spelling_is_quantisation(const char *text);

/* Finds the longest run of words whose key is in `keys`, and returns its value there, or NULL. */
void *ra_spelling_find(const char *text, GHashTable *keys, RaSpan *found);

/* `text` without the runs of words whose keys are in `keys`, or NULL if it has none. */
char *ra_spelling_remove(const char *text, GHashTable *keys);

/* Drops the words with which all the names start or end. The array owns its strings. */
void ra_spelling_shorten(GPtrArray *names);
