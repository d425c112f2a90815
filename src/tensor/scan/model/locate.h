/* Finds the files of a model from their names and the safetensors index. Errors name the file. */
#pragma once

#include "base/error.h"

#define RA_INDEX_SUFFIX ".index.json"

/* The parts of a path such as STEM-00002-of-00005.gguf. */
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

/* The file to read first. For a directory, this is a file of the one model in it. For a safetensors
 * shard, it is the index beside the shard, if there is one. */
char *ra_locate_model(const char *path, GError **error) RA_MUST_CHECK;

/* If `path` is a directory with model.safetensors or its index, returns that file, even if GGUF
 * files lie beside it. Otherwise returns a copy of `path`. */
char *ra_locate_checkpoint(const char *path);

typedef struct {
    char *tensor;
    char *path; /* the shard that should contain the tensor */
} RaIndexEntry;

/* Reads a safetensors index into an array of RaIndexEntry, sorted by path. */
GArray *ra_index_read(const char *path, GError **error) RA_MUST_CHECK;
