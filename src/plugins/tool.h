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
bool ra_command_add_setting(GPtrArray *command, const cJSON *settings, const char *key,
                            GError **error) RA_MUST_CHECK;

typedef struct {
    const char *mark;  /* "{model}"; NULL ends a list */
    const char *value; /* NULL makes its use an error */
} RaPlaceholder;

/* Fills in the placeholders in each word. A value that looks like one stays as it is. */
bool ra_command_expand(GPtrArray *command, const RaPlaceholder *placeholders,
                       GError **error) RA_MUST_CHECK;

/* Appends the "args" of `settings`. Fails on a flag in `reserved`, which the plugin sets itself. */
bool ra_command_add_args(GPtrArray *command, const cJSON *settings, const char *const *reserved,
                         GError **error) RA_MUST_CHECK;

/* Adds a line to the request's log, if that can be written. */
void ra_tool_note(const RaRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The path of `program`, as exec would find it. The caller frees it. */
char *ra_tool_find(const char *program, GError **error) RA_MUST_CHECK;

/* Names the program of `command` as an input. Fails if there is none such. */
bool ra_answer_program(cJSON *answer, const GPtrArray *command, GError **error) RA_MUST_CHECK;

/* Starts `command`, after writing it to the file `log`, which also gets all that it prints. */
bool ra_tool_start(const char *log, const GPtrArray *command, GPid *child,
                   GError **error) RA_MUST_CHECK;

/* The same with the request's log, but waits for it, and fails unless it exits with 0. If `output`
 * names a file, standard output goes there. `usage` may be NULL, and holds only for the first
 * program that a plugin runs. */
bool ra_tool_run(const RaRequest *request, const GPtrArray *command, const char *output,
                 RaUsage *usage, GError **error) RA_MUST_CHECK;
