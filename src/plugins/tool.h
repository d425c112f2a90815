/* Runs the program that a plugin wraps, and measures its time and memory. */
#pragma once

#include "plugins/command_builder.h"
#include "plugins/plugin.h"

typedef struct {
    double wall_ms;
    double cpu_ms;       /* user plus system time, including the children that it waited for */
    double peak_rss_kib; /* of its largest process */
} RaUsage;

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
