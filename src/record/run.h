/* One run of an experiment, whatever file it came from. A reader builds it with the functions
 * here and ends with ra_run_finish(); after that it is only read. */
#pragma once

#include "base/error.h"
#include "record/quantity.h"

/* The "schema" of a file that stores a run. */
#define RA_RUN_SCHEMA "reproaudit.run/1"

#define RA_MAX_QUANTITIES 1000000
#define RA_MAX_NAME_BYTES 4096

/* Why a measurement failed, where code must tell. Records do not store it. */
typedef enum {
    RA_FAILURE_OTHER,
    RA_FAILURE_ENDED_EARLY, /* a log starts the measurement and does not finish it */
} RaFailureCode;

/* A measurement that was tried and failed. Only `reason` is always there. */
typedef struct {
    const char *measurement;
    const char *reason;
    const char *log;
    RaFailureCode code;
} RaFailure;

/* All strings belong to the run (see ra_run_keep), and any but `id` may be NULL. */
typedef struct {
    const char *id;
    const char *path; /* where it was read from; never shown in a report */
    const char *started_at;
    const char *finished_at;
    const char *status;
    const char *pairing;       /* runs that share it were interleaved, round by round */
    const char *policy_sha256; /* the policy under which it was launched */
    guint round_count;

    GPtrArray *quantities; /* RaQuantity */
    GPtrArray *rows;       /* RaRow */
    GTree *context;        /* key to RaField */
    GArray *failures;      /* RaFailure */

    GHashTable *quantity_set; /* private: finds quantities by row and test */
    GHashTable *row_set;      /* private: finds rows by table and fields */
    GStringChunk *strings;
} RaRun;

RaRun *ra_run_new(void);
void ra_run_free(RaRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaRun, ra_run_free)

/* A copy of `text`, or NULL, that lives as long as the run. Equal texts share one copy. */
const char *ra_run_keep(RaRun *run, const char *text);

/* Finds or adds the row with exactly these fields, whose keys must differ. */
const RaRow *ra_run_row(RaRun *run, const char *table, const RaField *fields, guint count);

/* Fails if the name of a quantity, a column or a field passes RA_MAX_NAME_BYTES. */
bool ra_run_check_name(const char *name, GError **error) RA_MUST_CHECK;

/* Finds or adds the quantity with this key, whose strings are copied. Fails past the limits, and
 * when another key already prints as the same name. */
RaQuantity *ra_run_quantity_for_key(RaRun *run, const RaKey *key, GError **error) RA_MUST_CHECK;

/* The same for a key with no arm. `path` ends with NULL, and `row` may be NULL. */
RaQuantity *ra_run_quantity(RaRun *run, const RaRow *row, const char *const *path,
                            GError **error) RA_MUST_CHECK;

/* The quantity with this row and base name, or NULL. */
RaQuantity *ra_run_find(const RaRun *run, const RaRow *row, const char *base_name);

/* The naming for runs that are compared with each other. The runs must outlive it. */
RaNaming *ra_naming_for_runs(const RaRun *const *runs, guint count);

void ra_run_set_origin(RaRun *run, RaQuantity *quantity, RaOrigin origin);

/* Sets a context field, in place of any earlier value. */
void ra_run_set_field(RaRun *run, RaField field);
const RaField *ra_run_field(const RaRun *run, const char *key);

void ra_run_add_failure(RaRun *run, RaFailure failure);

/* Whether it has a status that does not say that it finished. */
bool ra_run_has_failed_status(const RaRun *run);

/* Whether decoding was sampled: some temperature is above zero, or do_sample is on. */
bool ra_run_is_sampled(const RaRun *run);

/* Gives quantities that have only launches their value, and copies each field that has one value
 * in all rows of its table to the context. Fails if two quantities would share a name. */
bool ra_run_finish(RaRun *run, GError **error) RA_MUST_CHECK;
