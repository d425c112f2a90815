/* A history of runs: a folder with one run record in each file, and the marks that users put on
 * them. No file is ever rewritten, so two jobs or two git branches cannot conflict. A file's name
 * gives its place in time, so the newest runs can be read without the others. */
#pragma once

#include "record/run.h"

typedef struct {
    char *file;     /* its name in the folder */
    gint64 time;    /* in seconds since 1970 */
    guint sequence; /* orders the runs of one second */
    char *digest;   /* the same for two copies of a run; NULL for a record that was copied in */
    RaRun *run;     /* without its items and answers; NULL if it is unread or damaged */
} RaStoredRun;

typedef struct {
    char *folder;
    GPtrArray *runs;     /* RaStoredRun, oldest first */
    guint unread_count;  /* the oldest so many have not been read */
    GPtrArray *marks;    /* RaMark */
    GPtrArray *findings; /* RaFinding: the files that are damaged, or that are not runs */
} RaStore;

/* Lists the runs and reads the marks. A damaged file gives a finding, and no error. */
RaStore *ra_store_open(const char *folder, GError **error) RA_MUST_CHECK;

void ra_store_free(RaStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaStore, ra_store_free)

/* Reads up to `count` more runs, the newest first. */
void ra_store_read_more(RaStore *store, guint count);

static inline RaStoredRun *ra_store_run(const RaStore *store, guint index)
{
    return store->runs->pdata[index];
}
