/* Lists and hashes the files that a study depends on. */
#pragma once

#include "plan/task.h"

/* A file or folder that a task depends on. The task owns the strings. */
typedef struct {
    const char *section; /* the record's section for its hash: "model", "workload" or "software" */
    const char *name;
    const char *path; /* as the plan or the plugin gives it */
} RaInput;

/* An array of RaInput: the task's model if that is a path, its plugin unless that comes with
 * reproaudit, and the inputs in the plugin's description. The caller frees the array. */
GArray *ra_task_inputs(const RaTask *task);

/* A cache of hashes. A file is read again only if it has been modified. */
typedef struct RaInputHashes RaInputHashes;

RaInputHashes *ra_input_hashes_new(void);
void ra_input_hashes_free(RaInputHashes *hashes);

/* The SHA-256 of a file. For a folder, the SHA-256 of what sha256sum would print for its files,
 * sorted by path. `hashes` owns the result. */
const char *ra_input_hash(RaInputHashes *hashes, const char *path, GError **error) RA_MUST_CHECK;

/* Watches the hashed inputs of a task around one launch. A file that is written and restored has
 * its old hash, but a new inode or change time. */
typedef struct RaInputWatch RaInputWatch;

RaInputWatch *ra_input_watch_begin(RaInputHashes *hashes, const RaTask *task);

/* A message for each input that had other contents when the watch began, or has been modified
 * since. The array owns the messages. */
GPtrArray *ra_input_watch_end(const RaInputWatch *watch);

void ra_input_watch_free(RaInputWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaInputWatch, ra_input_watch_free)
