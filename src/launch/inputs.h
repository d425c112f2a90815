/* The hashes of the files that a study depends on. Each file is read once. */
#pragma once

#include "plan/task.h"

typedef struct RaInputHashes RaInputHashes;

RaInputHashes *ra_input_hashes_new(void);
void ra_input_hashes_free(RaInputHashes *hashes);

/* The SHA-256 of a file, which `hashes` owns. That of a folder is the SHA-256 of the lines that
 * sha256sum prints for its files, in order of path and without hidden ones or the folders of runs.
 */
const char *ra_input_hash(RaInputHashes *hashes, const char *path, GError **error) RA_MUST_CHECK;

/* Whether what is at `path` now differs from what was hashed. */
bool ra_input_has_changed(RaInputHashes *hashes, const char *path);

/* A file or folder that a task depends on. The task owns the strings. */
typedef struct {
    const char *section; /* of the record: "model", "workload" or "software" */
    const char *name;
    const char *path; /* as the plan or the plugin gives it */
} RaInput;

/* Those that its plugin names; its model, if that is a path; and its plugin, if not ours. */
GArray *ra_task_inputs(const RaTask *task, const RaPlan *plan);
