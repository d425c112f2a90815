/* Runs the program that a plugin wraps, and measures it. */
#pragma once

#include "plugins/plugin.h"

typedef struct {
    double wall_ms;
    double cpu_ms;       /* user and system, with the children that it waited for */
    double peak_rss_kib; /* of its largest process */
} RaUsage;

/* A new command: an array that owns its words, and is ended by NULL. */
GPtrArray *ra_command_new(const char *program);

/* Appends copies of the words, up to NULL. */
void ra_command_add(GPtrArray *command, ...) G_GNUC_NULL_TERMINATED;

/* Appends the words of the list that is the setting `key`, if there is one. */
bool ra_command_add_setting(GPtrArray *command, const RaRequest *request, const char *key,
                            GError **error) RA_MUST_CHECK;

/* The path of `program`, as exec would find it. The caller frees it. */
char *ra_tool_find(const char *program, GError **error) RA_MUST_CHECK;

/* Starts `command`, after writing it to the request's log. Its standard error goes to that log,
 * and so does its standard output unless `output` names a file. */
bool ra_tool_start(const RaRequest *request, const GPtrArray *command, const char *output,
                   GPid *child, GError **error) RA_MUST_CHECK;

/* The same, but waits for it, and fails unless it exits with 0. `usage` may be NULL, and holds
 * only for the first program that a plugin runs. */
bool ra_tool_run(const RaRequest *request, const GPtrArray *command, const char *output,
                 RaUsage *usage, GError **error) RA_MUST_CHECK;
