/* A plan being carried out. Its course is ra_study_new(), ra_study_begin(), ra_study_run() and
 * ra_study_records(). It never judges: a gate is told when to stop by a callback. */
#pragma once

#include "launch/gpu/monitor.h"
#include "launch/inputs.h"
#include "launch/journal/journal.h"
#include "launch/journal/state.h"
#include "launch/process/plugin_call.h"
#include "launch/secrets.h"

typedef enum {
    RA_EVENT_MOMENT, /* for a terminal, which may skip it, since more will follow at once */
    RA_EVENT_STATUS, /* for a terminal, until the next news */
    RA_EVENT_STEP,   /* as a moment, but a log should keep it */
    RA_EVENT_NOTICE, /* to be kept in either */
} RaEventKind;

typedef struct {
    void (*on_event)(RaEventKind kind, const char *text, void *data);
    void *data;
} RaListener;

typedef enum { RA_EXECUTOR_LOCAL, RA_EXECUTOR_SLURM } RaExecutor;

typedef struct {
    const RaPlan *plan;
    RaExecutor executor; /* may be set before the study begins */
    GPtrArray *tasks;    /* RaTask */
    RaListener listener;
    RaSupervisor *supervisor;
    RaSecrets *secrets;
    RaInputHashes *hashes;
    char *policy; /* its text */
    char *policy_identity;

    /* From ra_study_begin() on. */
    bool has_begun;
    bool is_job;  /* it does only a part, for a runner elsewhere */
    char *folder; /* absolute */
    RaJournal *journal;
    RaJournalState *history;
    char *launches; /* the folder within it that has one for each launch */
    guint launch_count;
    RaNvml *nvml; /* or NULL */
    cJSON *scans; /* the decision, reason and findings for each model, by its path */
    bool has_faulty_model;
} RaStudy;

/* Finds the plugins and has them check their settings. Nothing is launched or written. */
RaStudy *ra_study_new(const RaPlan *plan, RaListener listener, GError **error) RA_MUST_CHECK;

void ra_study_free(RaStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaStudy, ra_study_free)

/* Appends every command that the study would run, each under a comment that says what for. */
void ra_study_list_commands(const RaStudy *study, GString *out);

/* Takes `folder`, hashes the inputs and lets the plugins prepare. The folder must be new or empty,
 * unless `resumes`: then the plan and the inputs must be what its journal says. */
bool ra_study_begin(RaStudy *study, const char *folder, bool resumes, GError **error) RA_MUST_CHECK;

/* Given the runs so far, the number of rounds at which to be asked again, or 0 to stop. */
typedef struct {
    guint (*next_look)(const GPtrArray *runs, void *data);
    void *data;
} RaJudge;

/* Launches what is left to launch. `judge` is NULL for a study that does all its rounds. */
bool ra_study_run(RaStudy *study, const RaJudge *judge, GError **error) RA_MUST_CHECK;

/* A RaRun for each side, with the rounds that are whole. The array owns them. */
GPtrArray *ra_study_records(const RaStudy *study);

/* For the files of this folder. */

void ra_study_tell(const RaStudy *study, RaEventKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* How `task`'s plugin is to be asked for `action`, in a temporary folder. */
RaPluginCall ra_study_exchange(const RaStudy *study, const RaTask *task, const char *action);

/* Asks the plugin to describe `task`, in place of any earlier description. */
bool ra_study_describe(const RaStudy *study, RaTask *task, GError **error) RA_MUST_CHECK;

/* In place of ra_study_begin(), for a job that does a part of the study in `folder`, and keeps its
 * launches and its journal in the new folder `own` within that. */
bool ra_study_join(RaStudy *study, const char *folder, const char *own,
                   GError **error) RA_MUST_CHECK;

bool ra_study_scan(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Lets the plugins prepare, and gives the entry that says what they made. */
cJSON *ra_study_prepare(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Takes over what the journal says that they made, in a job or before a resume. */
bool ra_study_adopt_prepared(RaStudy *study, GError **error) RA_MUST_CHECK;

/* Waits until no other runner has a launch on the GPUs that `task` can use. */
RaGpuWatch *ra_study_take_gpus(const RaStudy *study, const RaTask *task,
                               GError **error) RA_MUST_CHECK;

/* Makes the folder for one more launch, and gives its path below the study's folder. */
char *ra_study_add_folder(RaStudy *study, const char *label, GError **error) RA_MUST_CHECK;

/* The variables of a side's environment that its record holds. */
cJSON *ra_study_variables(const RaStudy *study, const RaTask *task);
