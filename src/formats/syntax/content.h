/* What the parser of a syntax finds in a file. */
#pragma once

#include "base/json/json.h"
#include "formats/syntax/lines.h"

/* A value, and where messages say that it is. */
typedef struct {
    cJSON *value;
    guint line;  /* 0 for an element of a list */
    guint index; /* in that list */
} RaPlaced;

/* Puts the place in front of an error that is already set, and returns false. */
bool ra_placed_fail(const RaPlaced *placed, GError **error);

/* "line 3" or "[2]". The caller frees it. */
char *ra_placed_where(const RaPlaced *placed);

typedef struct {
    GArray *values;      /* RaPlaced, which it owns: JSON values, or the rows of tables */
    GStringChunk *names; /* the keys of rows, which share them */
    char *crash;         /* the first line around the data that tells of a crash, or NULL */
} RaContent;

RaContent ra_content_new(void);
void ra_content_clear(RaContent *content);

void ra_content_add(RaContent *content, cJSON *value, guint line);

/* Takes note of a line that is not data. */
void ra_content_pass_over(RaContent *content, RaLine line);
