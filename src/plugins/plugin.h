/* A plugin's side of the protocol: one request on standard input, one answer on standard output. */
#pragma once

#include "base/json/members.h"

#define RA_LLAMA_ENGINE "llamacpp"

/* The server of a measurement, as reproaudit-plugin-server hands it to a client. */
typedef struct {
    const char *url;     /* "http://127.0.0.1:8080" */
    const char *api_url; /* what stands before /chat/completions: as a rule `url` and /v1 */
    const char *port;
    const char *model;   /* the name under which the model is served */
    const char *key_env; /* the variable that holds the key, or NULL */
    const char *engine;  /* the model's "owned_by", such as RA_LLAMA_ENGINE, or NULL */
} RaEndpoint;

/* What the request leaves out is NULL. */
typedef struct {
    const cJSON *document;
    const cJSON *settings;
    const cJSON *prepared;
    const char *model;
    const char *reference;
    const char *folder;
    const char *log;
    RaEndpoint endpoint;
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

/* Moves all the members of `object` into `answer`. */
void ra_answer_take_members(cJSON *answer, cJSON *object);

/* Names a file that the runner is to hash. `section` is "software", "workload" or "model". */
void ra_answer_input(cJSON *answer, const char *section, const char *name, const char *path);

/* Names each path of the list at `key` in `settings`, if any, as KEY_1, KEY_2 and so on. */
bool ra_answer_inputs(cJSON *answer, const char *section, const cJSON *settings, const char *key,
                      GError **error) RA_MUST_CHECK;

/* Adds `words`, which are ended by NULL, to the list of commands at `key`. */
void ra_answer_command(cJSON *answer, const char *key, const GPtrArray *words);

/* Has the runner read results from a file or folder, in any format that it knows. */
void ra_answer_file(cJSON *answer, const char *path);

/* Marks a failure as one that another try may not have. Returns false. */
bool ra_answer_retry(cJSON *answer);
