/* What is to be launched. docs/run.md describes the file. */
#pragma once

#include "base/json/json.h"

#define RA_PLAN_SCHEMA "reproaudit.plan/1"

/* One file or name to measure. `model` and `arm` are NULL where the plan names none. */
typedef struct {
    const char *model;
    const char *arm;
    const char *path; /* NULL in a plan with no model */
} RaSubject;

/* `first`, then the model and the arm where it has them. The caller frees it. */
char *ra_subject_name(const RaSubject *subject, const char *first, const char *separator);

typedef enum { RA_REPEAT_IF_NOISY, RA_REPEAT_ALWAYS, RA_REPEAT_NEVER } RaRepeat;

typedef struct {
    const char *name;
    const char *plugin;
    const cJSON *settings; /* or NULL */
    GPtrArray *arms;       /* the arms that it is for; all if empty */
    RaRepeat repeat;
    bool is_grouped; /* its results go under its name */
    double timeout;
    guint retries;
} RaMeasurement;

/* What becomes one record: a rerun in an audit, or the base or head of a gate. */
typedef struct {
    char *id;
    GArray *subjects;       /* RaSubject, with the same names on every side */
    const cJSON *overrides; /* or NULL */
} RaSide;

/* What each job asks of Slurm. Zero or NULL leaves it to the cluster. */
typedef struct {
    const char *partition;
    guint gpus;
    guint cpus;
    char *time; /* as sbatch takes it */
    guint at_once;
    guint rounds_per_job;
    GPtrArray *args; /* for sbatch */
} RaSlurmOptions;

/* Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    char *folder; /* absolute; what the plan's paths are relative to */
    bool is_gate;
    GArray *sides;        /* RaSide */
    GArray *measurements; /* RaMeasurement */
    const char *reference;
    const char *cache;
    guint rounds;
    guint warmup;
    double time_limit; /* in seconds, or infinite */
    guint seed;        /* or 0 for a random one */
    guint retries;
    bool scans;
    RaSlurmOptions slurm;
} RaPlan;

/* Reads a plan's file as it is, but for ~/ at the start of a string. The error names the file. */
cJSON *ra_plan_load(const char *path, GError **error) RA_MUST_CHECK;

/* Takes over `document`, even if it fails. The error gives the place, but not the file. */
RaPlan *ra_plan_new(cJSON *document, const char *folder, GError **error) RA_MUST_CHECK;

void ra_plan_free(RaPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPlan, ra_plan_free)

/* One of the plan's paths as an absolute one. The caller frees it. */
char *ra_plan_resolve(const RaPlan *plan, const char *path);

/* The folders that `owner`, the plan's document or a side's overrides, puts in front of PATH. */
GPtrArray *ra_plan_path(const RaPlan *plan, const cJSON *owner, GError **error) RA_MUST_CHECK;

/* The arm of `model` that the others are compared with, on `side`. */
const RaSubject *ra_plan_reference(const RaPlan *plan, guint side, const char *model);
