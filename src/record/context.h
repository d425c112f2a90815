/* The circumstances of a run: what was measured, with what, and where. */
#pragma once

#include "record/names/role.h"

#include <stdbool.h>

/* A key starts with its section, if it has one: "machine.gpu", "settings.ctx", "quant_id". */
typedef struct {
    const char *key;
    const char *value; /* compared as text, so that 8, 8.0 and "8" are one value */
    bool is_json;      /* `value` is a number, boolean or list, written as JSON */
} RaField;

/* Lists the launches that failed and were tried again. */
#define RA_RETRIES_KEY "schedule.retries"

/* What a scan of each model found, before the run. */
#define RA_SCAN_KEY "scan"

/* What the runner saw of the GPU during each measurement. */
#define RA_CONDITIONS_PREFIX "conditions."

/* workload, model, machine, software and settings, ended by NULL. */
extern const char *const ra_context_sections[];

extern const char *const ra_role_words[];

/* A field's role is its section's. In "settings", or with no section, its name decides. */
RaRole ra_context_role(const char *key);

/* `key` without its section. */
const char *ra_context_short_key(const char *key);

/* Whether a number that stands among results under this key is a setting, index or timestamp. */
bool ra_context_names_setting(const char *key);
