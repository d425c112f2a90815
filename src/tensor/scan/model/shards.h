/* Reads the header of one file and adds its tensors to the model. Damage gives findings. An error
 * means that the file could not be read, and names the file. */
#pragma once

#include "tensor/scan/model/model.h"

/* What a GGUF file's metadata says about its position in a split model. */
typedef struct {
    bool is_read;           /* false if the header is damaged */
    uint64_t number, count; /* shard `number` of `count`, from 1; 1 of 1 if not split */
    uint64_t tensors;       /* the total in all the shards; 0 if not stated */
} RaSplitInfo;

bool ra_shard_read_gguf(RaModel *model, const RaFile *file, RaSplitInfo *split,
                        GError **error) RA_MUST_CHECK;

bool ra_shard_read_safetensors(RaModel *model, const RaFile *file, GError **error) RA_MUST_CHECK;
