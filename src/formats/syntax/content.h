/* The values that a JSON, CSV or Markdown parser found in a file. */
#pragma once

#include "base/json/json.h"
#include "formats/syntax/lines.h"

/* A value with its place in the file, for error messages. */
typedef struct {
    cJSON *value;
    guint line;  /* 0 for an element of a list */
    guint index; /* the index in the list, if `line` is 0 */
} RaLocatedValue;

/* Prefixes an error that is already set with the value's place, and returns false. */
bool ra_located_fail(const RaLocatedValue *located, GError **error);

/* The place as text: "line 3" or "[2]". The caller frees it. */
char *ra_located_place(const RaLocatedValue *located);

typedef struct {
    GArray *values;      /* RaLocatedValue, owned: JSON values or table rows */
    GStringChunk *names; /* the column names, which all rows share */
    GHashTable *columns; /* the set of column names in the first header, or NULL */
    char *crash;         /* the first skipped line that reports a crash, or NULL */
} RaContent;

RaContent ra_content_new(void);
void ra_content_clear(RaContent *content);

void ra_content_add(RaContent *content, cJSON *value, guint line);

/* Call this for each line that is not data. It records the line if it reports a crash. */
void ra_content_skip_line(RaContent *content, RaLine line);

/* Whether a column with this key may hold generated answers. */
bool ra_content_names_answers(const char *key);
