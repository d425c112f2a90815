/* One of the files that are merged into a run. */
#pragma once

#include "record/run.h"

typedef struct {
    RaRun *run;         /* the file's content, after ra_run_finish() */
    const char *name;   /* the file's name */
    const char *format; /* the name of the format that the file was read as */
    /* The file's name without its counters and dates, which separates files that do not name their
     * model. It is "" for a file that names its model. */
    char *series;
} RaPart;
