/* Extracts values and fields from a program's printed output with regular expressions.
 *
 * In the patterns, ^ and $ match at every line. Give each unanchored repetition an upper bound, or
 * a long line takes quadratic time. */
#pragma once

#include "readers/common/field_map.h"

/* Captures a number as printf writes it. */
#define RA_LOG_NUMBER "([-+]?(?:[0-9]{1,40}(?:\\.[0-9]{1,40})?(?:e[-+]?[0-9]{1,3})?|inf|nan))"

/* Matches the plus-minus sign, written in ASCII or in any terminal code page. */
#define RA_LOG_PLUS_MINUS " {0,20}(?:\\+/?-|[?\\x80-\\xff]{1,8}) {0,20}"

/* Wraps the number that follows the label of an optional value. If the label is present but the
 * number is unreadable, the value becomes NaN instead of being dropped silently. */
#define RA_LOG_OPTIONAL(pattern) "(?:" pattern ")?"

typedef struct {
    const char *path[3];
    const char *pattern; /* captures the value, and optionally its standard error over items */
    RaQuantityInfo info;
} RaLogValue;

typedef struct {
    const char *key;
    const char *pattern; /* captures the value */
} RaLogField;

/* Returns the source's text with Unicode spaces replaced by ASCII ones. Returns NULL for JSON
 * records, which may only be quoting a log. The caller frees the text. */
char *ra_log_text(const RaSource *source);

/* Returns the first match. Use g_match_info_next() for later ones. The match borrows `text`. */
GMatchInfo *ra_log_match(const char *text, const char *pattern);

/* Returns a captured group with spaces trimmed, or NULL if it is empty. The caller frees it. */
char *ra_log_capture(const GMatchInfo *match, int group);

/* Returns a captured group as a number, or NaN. */
double ra_log_capture_number(const GMatchInfo *match, int group);

/* Returns the first group of the first match, or NULL. The caller frees it. */
char *ra_log_find(const char *text, const char *pattern);

/* Returns the words of a line, which spaces and tabs separate. The caller frees them. */
char **ra_log_words(const char *line);

/* Returns the number of matches. */
guint ra_log_count(const char *text, const char *pattern);

/* If `text` has the value, adds it to `run` as a quantity and returns true. */
bool ra_log_read_value(const char *text, const RaLogValue *wanted, RaRun *run);

/* Sets each field whose pattern matches. `patterns` ends with an empty entry. If several patterns
 * for one key match, the last in the table wins. */
void ra_log_read_fields(const char *text, const RaLogField *patterns, RaFieldMap *fields);
