/* Finds the reader's copies of the files that a published plan uses. It only reads. */
#pragma once

#include "bundle/published_plan.h"

typedef struct {
    const char *bundle; /* its folder */
    char **folders;     /* from --search, or NULL */
    char **mappings;    /* from --map: PUBLISHED=YOURS. Or NULL */
} RaSearch;

typedef enum {
    RA_LOCATED_SAME,    /* it has the published hash, or has none to check */
    RA_LOCATED_OTHER,   /* a file of that name has other contents */
    RA_LOCATED_BUNDLED, /* a script, whose text the bundle has */
    RA_LOCATED_NOWHERE,
} RaLocatedState;

typedef struct {
    const RaPublishedInput *input;
    RaLocatedState state;
    char *path;     /* absolute; NULL if it is bundled or nowhere */
    bool is_mapped; /* the reader gave the path */
} RaLocated;

/* An RaLocated for each input. The array borrows from `published`. */
GArray *ra_locate_inputs(const RaPublishedPlan *published, const RaSearch *search);

/* Whether the study cannot be repeated with it. Another build of a program will do. */
bool ra_located_is_lacking(const RaLocated *located);

/* What --map gives for exactly `name`, or NULL. It points into the mapping. */
const char *ra_search_mapping(const RaSearch *search, const char *name);

/* Where --map puts the file, also by mapping a folder that has it; or NULL. The caller frees it. */
char *ra_search_mapped_path(const RaSearch *search, const char *path);
