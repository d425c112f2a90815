/* Files as UTF-8 text, and text that is safe to show. */
#pragma once

#include "base/error.h"

/* What is held in memory whole may be this large: a file, or one record of a streamed file. */
#define RA_MAX_TEXT_BYTES ((size_t)256 << 20)

#define RA_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Reads `path`, or standard input for "-", as UTF-8 without a byte-order mark. `encoding` is an
 * iconv name, or NULL for UTF-8. The error does not name the file. */
char *ra_text_read(const char *path, const char *encoding, GError **error) RA_MUST_CHECK;

/* The same a piece at a time, for files that may not fit in memory. The mark is left in. */
typedef struct RaTextFile RaTextFile;

RaTextFile *ra_text_open(const char *path, const char *encoding, GError **error) RA_MUST_CHECK;
void ra_text_close(RaTextFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaTextFile, ra_text_close)

/* Appends one or more whole lines, or all that is left. Fails when `out` passes the limit. */
bool ra_text_append_lines(RaTextFile *file, GString *out, GError **error) RA_MUST_CHECK;
bool ra_text_ended(const RaTextFile *file);

/* The size of the file in bytes, or 0 for a pipe. */
size_t ra_text_known_size(const RaTextFile *file);

/* Fails past RA_MAX_TEXT_BYTES. */
bool ra_text_check_size(size_t bytes, GError **error) RA_MUST_CHECK;

/* How messages refer to `path`. */
const char *ra_text_file_label(const char *path);

/* Appends `text` with control, direction-changing and invalid characters spelled out (\x1b), so
 * that a name from a file cannot drive a terminal or start a new line. */
void ra_text_append_visible(GString *out, const char *text);
char *ra_text_visible(const char *text);

/* The index of `word` in a NULL-terminated list, or -1. */
int ra_text_find(const char *const *words, const char *word);

/* Whether `word` is in a NULL-terminated list, whatever the case of its ASCII letters. */
bool ra_text_is_any(const char *word, const char *const *words);

/* A copy of `text`, cut with "..." if it has more than `most` characters. */
char *ra_text_shorten(const char *text, long most);

/* "a, b or c". Empty words, which stand for "not set" in tables of enum names, are left out. */
char *ra_text_choices(const char *const *words);

/* Appends an array of strings as "a, b and c", or if it is long as "a, b, c and 4 more". */
void ra_text_append_list(GString *out, const GPtrArray *texts);

/* The one of `words` that `typed` is most likely a slip for, or NULL if none is near. */
const char *ra_text_nearest(const char *const *words, const char *typed);

/* Orders an array of `char *` for qsort() and g_ptr_array_sort(). */
int ra_text_compare(const void *left, const void *right);
