/* What a bundle needs for `rerun`: plan.json, and inputs.json with the files that the plan uses.
 * docs/rerun.md describes them. */
#pragma once

#include "base/json/json.h"

#define RA_BUNDLE_PLAN "plan.json"
#define RA_BUNDLE_INPUTS "inputs.json"
#define RA_INPUTS_SCHEMA "reproaudit.inputs/1"

typedef enum {
    RA_INPUT_MODEL, /* the reader's copy of these two must have the same hash */
    RA_INPUT_DATA,
    RA_INPUT_SCRIPT,  /* the bundle has its text */
    RA_INPUT_PROGRAM, /* the reader's may be another build */
    RA_INPUT_FOLDER,  /* of programs */
} RaInputKind;

/* The words in inputs.json, indexed by the enum and ended by NULL. */
extern const char *const ra_input_kind_words[];

typedef struct {
    const char *path; /* as the plan has it */
    RaInputKind kind;
    const char *sha256; /* NULL for a folder of programs */
    double bytes;       /* NaN for a folder */
    const char *text;   /* a script's */
    bool is_optional;   /* a folder whose programs may be anywhere on PATH */
} RaPublishedInput;

/* For a study of two commits. The folders are relative to the top of the repository. */
typedef struct {
    const char *base;
    const char *head;
    const char *build; /* or NULL */
    const char *build_folder;
    const char *launch_folder;
} RaPublishedRevisions;

/* The strings point into `inputs_document`. */
typedef struct {
    cJSON *plan;
    cJSON *inputs_document;
    GArray *inputs;                 /* RaPublishedInput */
    GPtrArray *placeholders;        /* that stand for private values in the plan, such as host1 */
    RaPublishedRevisions revisions; /* `base` is NULL if there are none */
    GPtrArray *warnings;            /* for the publisher; it owns the texts */
} RaPublishedPlan;

/* Takes both documents. They may come from a stranger, so the second is checked in full. */
RaPublishedPlan *ra_published_plan_new(cJSON *plan, cJSON *inputs, GError **error) RA_MUST_CHECK;
void ra_published_plan_free(RaPublishedPlan *published);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPublishedPlan, ra_published_plan_free)

cJSON *ra_published_input_to_json(const RaPublishedInput *input);
cJSON *ra_published_revisions_to_json(const RaPublishedRevisions *revisions);
