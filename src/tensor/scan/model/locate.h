/* Which files make up a model, going by names and the safetensors index. Errors name the file. */
#pragma once

#include "base/error.h"

#define RA_INDEX_SUFFIX ".index.json"

/* A path such as STEM-00002-of-00005.gguf. */
typedef struct {
    char *stem;
    char *extension; /* with its dot */
    guint number, count;
} RaShardName;

bool ra_shard_name_parse(const char *path, RaShardName *name);
void ra_shard_name_clear(RaShardName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaShardName, ra_shard_name_clear)

/* The path of another shard of the same model. */
char *ra_shard_name_sibling(const RaShardName *name, guint number);

/* The file to start from: for a directory its one model, and for a safetensors shard the index
 * beside it, if there is one. */
char *ra_locate_model(const char *path, GError **error) RA_MUST_CHECK;

/* The checkpoint in a directory, even beside the files made from it; or else `path` again. */
char *ra_locate_checkpoint(const char *path);

typedef struct {
    char *tensor;
    char *path; /* of its shard */
} RaIndexEntry;

/* The RaIndexEntry of each tensor, in order of path. */
GArray *ra_index_read(const char *path, GError **error) RA_MUST_CHECK;
