/* The context of a run: the fields that describe what was measured, with which settings and
 * software, and on which machine. */
#pragma once

#include "record/names/quantity_info.h"
#include "record/names/role.h"

#include <stdbool.h>

/* A key starts with its section, if it has one: "machine.gpu", "settings.ctx", "quant_id". */
typedef struct {
    const char *key;
    const char *value; /* compared as text, so that 8, 8.0 and "8" are one value */
    bool is_json;      /* `value` is a number, boolean or list, written as JSON */
} RaField;

/* The context key that lists the launches that failed and were retried. */
#define RA_RETRIES_KEY "schedule.retries"

/* The context keys that say what a gate saved by not launching settled measurements. */
#define RA_LAUNCHES_SAVED_KEY "schedule.launches_saved"
#define RA_SECONDS_SAVED_KEY "schedule.seconds_saved"

/* The prefix of the context keys that store the scan of each model, made before the run. */
#define RA_SCAN_KEY "scan"

/* The prefix of the context keys that store the state of the GPU during each measurement. */
#define RA_CONDITIONS_PREFIX "conditions."

/* The section names: workload, model, machine, software and settings. Ended by NULL. */
extern const char *const ra_context_sections[];

/* The name of each RaRole, ended by NULL. */
extern const char *const ra_role_words[];

/* The section of a key decides its role. In "settings", or with no section, the role is guessed
 * from the name. */
RaRole ra_context_role(const char *key);

/* `key` without its section. */
const char *ra_context_short_key(const char *key);

/* Whether a number under this key is a setting, index or timestamp, even if it appears among
 * results. */
bool ra_context_is_never_result(const char *key);

/* Like ra_context_is_never_result(), for the results of a run record, where fewer names are. */
bool ra_context_is_setting_in_record(const char *key);

/* Whether `key` names a measured value so clearly that it is one even among settings. */
bool ra_context_names_measurement(const char *key);

/* Whether a kind measures the quality of answers, and so depends on the items that were used. */
bool ra_context_is_quality(RaKind kind);
