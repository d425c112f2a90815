/* Runs the program that a plugin wraps, and measures its time and memory. */
#pragma once

#include "plugins/plugin.h"

typedef struct {
    double wall_ms;
    double cpu_ms;       /* user plus system time, including the children that it waited for */
    double peak_rss_kib; /* of its largest process */
} RaUsage;

/* Returns a new command: a NULL-terminated array that owns its words. With a NULL `program`, the
 * command is empty. */
GPtrArray *ra_command_new(const char *program);

/* Appends copies of the arguments, up to the first NULL. */
void ra_command_add(GPtrArray *command, ...) G_GNUC_NULL_TERMINATED;

/* Appends the words of the list setting `key`, if it is present. */
bool ra_command_add_setting(GPtrArray *command, const cJSON *settings, const char *key,
                            GError **error) RA_MUST_CHECK;

typedef struct {
    const char *name;  /* such as "{model}"; NULL ends a list */
    const char *value; /* if NULL, using the placeholder is an error */
} RaPlaceholder;

/* Replaces the placeholders in each word. Inserted values are not expanded again. */
bool ra_command_expand(GPtrArray *command, const RaPlaceholder *placeholders,
                       GError **error) RA_MUST_CHECK;

/* Appends the "args" of `settings`. Fails on a flag in `reserved`, which the plugin sets itself. */
bool ra_command_add_args(GPtrArray *command, const cJSON *settings, const char *const *reserved,
                         GError **error) RA_MUST_CHECK;

/* Appends a line to the launch's log. Write errors are ignored. */
void ra_tool_log(const RaRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the path at which exec would find `program`. The caller frees it. */
char *ra_tool_find(const char *program, GError **error) RA_MUST_CHECK;

/* Adds the program of `command` as an input to hash. Fails if the program is not found. */
bool ra_answer_add_program(cJSON *answer, const GPtrArray *command, GError **error) RA_MUST_CHECK;

/* Starts `command` without waiting. The command line and all its output go to the file `log`. */
bool ra_tool_start(const char *log, const GPtrArray *command, GPid *child,
                   GError **error) RA_MUST_CHECK;

/* Runs `command`, waits for it, and fails unless it exits with 0. Output goes to the launch's log,
 * except that standard output goes to the file `output` if that is not NULL. `usage` may be NULL.
 * It is accurate only for the first program that a plugin runs. */
bool ra_tool_run(const RaRequest *request, const GPtrArray *command, const char *output,
                 RaUsage *usage, GError **error) RA_MUST_CHECK;
