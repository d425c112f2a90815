/* What a study's journal says has happened. Each entry has one of these keys:
 *
 *   schema       the first: the seed, the policy, and the hashes of what must not change
 *   prepared     what the plugins made once, by the scope of the task that made it
 *   machine      by side, where the entries after it were made
 *   task         a launch in a round, which is 0 for warming up, with its "record" or its "error"
 *   ended_round  all launches of that round are in
 *   submitted    the name of an array of Slurm jobs
 *   job          one of those has ended, with its own "entries", and an "error" if it was cut off
 *   finished_at  no more will be launched */
#pragma once

#include "plan/task.h"
#include "record/run.h"

typedef struct {
    RaRun *first;      /* its first launch that gave results, or NULL */
    char *first_log;   /* of that launch */
    GPtrArray *rounds; /* its launch in each timed round, as a RaRun or NULL */
    cJSON *failures;   /* the entries of launches that failed for good */
    cJSON *retries;    /* and of those that were tried again */
    cJSON *gpu;        /* what was seen of the GPU in each launch that counts */
    guint successes;
    bool varies; /* a later launch gave other results than the first */
    guint failed_in_a_row;
    double seconds; /* that its latest launch took */
} RaTaskState;

typedef struct {
    const GPtrArray *tasks;
    cJSON *header;     /* NULL until the study has begun */
    cJSON *prepared;   /* or NULL */
    cJSON *machines;   /* a list */
    cJSON *submission; /* the last one, or NULL */
    GHashTable *jobs;  /* the names of those that have ended */
    cJSON *lost_jobs;  /* the error and log of those that were cut off */
    cJSON *ending;     /* NULL until it has finished */
    guint rounds_done;
    double seconds;       /* of all launches */
    GHashTable *by_label; /* to RaTaskState */
} RaJournalState;

RaJournalState *ra_journal_state_new(const GPtrArray *tasks);
void ra_journal_state_free(RaJournalState *history);

/* A RaEntryReader. Entries of tasks that the plan does not have are passed over. */
bool ra_journal_state_take(const cJSON *entry, void *history, GError **error) RA_MUST_CHECK;

const RaTaskState *ra_journal_state_of(const RaJournalState *history, const RaTask *task);

/* Whether a measurement is launched in every round: the plan says so, or one of its results is not
 * of a deterministic kind or has varied, or it has none yet. */
bool ra_journal_state_repeats(const RaJournalState *history, const RaMeasurement *measurement);

/* The tasks of `order` that the next round should launch. The array borrows them. */
GPtrArray *ra_journal_state_due(const RaJournalState *history, const GPtrArray *order);
