/* A history of runs: a folder with one run record in each file, and the marks that users put on
 * them. No file is ever rewritten, so two jobs or two git branches cannot conflict. A file's name
 * gives its place in time, so the newest runs can be read without the others. */
#pragma once

#include "store/listing.h"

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

/* The RaStoredRun that a user means by `name`: an id, a file name or "latest". `date` is NULL, or
 * the start of an ISO 8601 date. Only a day can choose several runs. The store must be read. */
GPtrArray *ra_store_find_runs(const RaStore *store, const char *name, const char *date,
                              GError **error) RA_MUST_CHECK;
