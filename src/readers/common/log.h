/* Figures and fields in a program's printed output, found with regular expressions. In these,
 * ^ and $ match at each line. Every repetition that is not anchored needs a bound, or a long line
 * would take quadratic time. */
#pragma once

#include "readers/common/cells.h"

/* Captures a number as printf writes it. */
#define RA_LOG_NUMBER "([-+]?(?:[0-9]{1,40}(?:\\.[0-9]{1,40})?(?:e[-+]?[0-9]{1,3})?|inf|nan))"

/* The plus-minus sign, in ASCII or through whatever code page the terminal had. */
#define RA_LOG_PLUS_MINUS " {0,20}(?:\\+/?-|[?\\x80-\\xff]{1,8}) {0,20}"

/* Follows the label of a figure that a log need not have. One that is there but cannot be read is
 * then not finite, and so is not lost in silence. */
#define RA_LOG_IF_READABLE(pattern) "(?:" pattern ")?"

typedef struct {
    const char *path[3];
    const char *pattern; /* captures the value, and perhaps its standard error over items */
    RaQuantityInfo info;
} RaLogValue;

typedef struct {
    const char *key;
    const char *pattern; /* captures the value */
} RaLogField;

/* The source's text with plain spaces, or NULL if it holds JSON records, which may merely quote a
 * log. The caller frees it. */
char *ra_log_text(const RaSource *source);

/* The first match, from which g_match_info_next() goes on. Borrows `text`. */
GMatchInfo *ra_log_match(const char *text, const char *pattern);

/* A captured group without the spaces around it, or NULL if it is empty. The caller frees it. */
char *ra_log_group(const GMatchInfo *match, int group);
double ra_log_group_number(const GMatchInfo *match, int group);

/* The first group of the first match, or NULL. The caller frees it. */
char *ra_log_find(const char *text, const char *pattern);
guint ra_log_count(const char *text, const char *pattern);

/* Adds the figure to the run if the text has it, and says whether it did. */
bool ra_log_read_figure(const char *text, const RaLogValue *figure, RaRun *run);

/* The table ends with an empty entry. Where a key has several patterns, the last match wins. */
void ra_log_read_fields(const char *text, const RaLogField *fields, RaCells *cells);
