/* A plugin's side of the protocol: one request on standard input, one answer on standard output. */
#pragma once

#include "base/json_members.h"

/* What the request leaves out is NULL. */
typedef struct {
    const cJSON *document;
    const cJSON *settings;
    const cJSON *prepared;
    const char *model;
    const char *reference;
    const char *folder;
    const char *log;
} RaRequest;

/* Fills in `answer`. After a failure only the error and "retry" are sent. */
typedef bool RaAction(const RaRequest *request, cJSON *answer, GError **error);

typedef struct {
    const char *summary;
    const char *const *settings; /* the keys that it takes, ended by NULL; or NULL for any */
    RaAction *describe;
    RaAction *prepare; /* or NULL */
    RaAction *launch;
} RaPlugin;

/* The whole of a plugin's main(). */
int ra_plugin_serve(const RaPlugin *plugin, int argument_count);

/* The object or list at `key`, which is added if it is not there. */
cJSON *ra_answer_object(cJSON *answer, const char *key);
cJSON *ra_answer_list(cJSON *answer, const char *key);

/* Names a file that the runner is to hash. `section` is "software", "workload" or "model". */
void ra_answer_input(cJSON *answer, const char *section, const char *name, const char *path);

/* Adds `words`, which are ended by NULL, to the list of commands at `key`. */
void ra_answer_command(cJSON *answer, const char *key, const GPtrArray *words);

/* Has the runner read results from a file or folder, in any format that it knows. */
void ra_answer_file(cJSON *answer, const char *path);

/* Marks a failure as one that another try may not have. Returns false. */
bool ra_answer_retry(cJSON *answer);
