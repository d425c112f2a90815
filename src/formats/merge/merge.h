/* Several files as one run. */
#pragma once

#include "record/run.h"

typedef struct {
    RaRun *run;         /* finished */
    const char *name;   /* of its file */
    const char *format; /* that it was read in */
    char *series;       /* what its name says of a file that does not name its model, or "" */
} RaPart;

/* Where files measure the same test, the fields in which their contexts differ tell the rows apart,
 * and files that differ in none, nor in their series, are launches. The result shares nothing with
 * the parts. */
RaRun *ra_merge(const RaPart *parts, guint count, GError **error) RA_MUST_CHECK;
